/** Messages and collectives, as calls that wait. */
@Outlined
package dev.oriel.comm;

import dev.oriel.jit.Outlined;
