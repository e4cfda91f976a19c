/** Messages and collectives, as calls that wait. */
@NullMarked
package dev.oriel.comm;

import org.jspecify.annotations.NullMarked;
