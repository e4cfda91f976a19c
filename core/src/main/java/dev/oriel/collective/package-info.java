/** The steps of collectives, and whether the ranks' calls agree. Nothing here waits. */
@NullMarked
package dev.oriel.collective;

import org.jspecify.annotations.NullMarked;
