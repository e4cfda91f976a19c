/** Registered memory: Oriel's own buffers, and the program's for as long as they live. */
@NullMarked
package dev.oriel.transport.rdma.memory;

import org.jspecify.annotations.NullMarked;
