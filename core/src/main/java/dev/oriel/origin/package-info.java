/** The order, flow control and completion of one rank's operations. Nothing here waits. */
package dev.oriel.origin;
