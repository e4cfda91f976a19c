/** The steps of collectives, and whether the ranks' calls agree. Nothing here waits. */
@Outlined
package dev.oriel.collective;

import dev.oriel.jit.Outlined;
