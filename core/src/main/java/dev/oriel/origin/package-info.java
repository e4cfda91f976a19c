/** The order, flow control and completion of one rank's operations. Nothing here waits. */
@NullMarked
package dev.oriel.origin;

import org.jspecify.annotations.NullMarked;
