/** Oriel's own DiSNI provider, over the system's rdma-core. Not part of Oriel's API. */
@NullMarked
package dev.oriel.transport.rdma.verbs;

import org.jspecify.annotations.NullMarked;
