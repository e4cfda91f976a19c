/** The order, flow control and completion of one rank's operations. Nothing here waits. */
@Outlined
package dev.oriel.origin;

import dev.oriel.jit.Outlined;
