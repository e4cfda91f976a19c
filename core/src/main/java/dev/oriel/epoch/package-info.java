/** The epoch table and the locks that a rank holds. Nothing here waits. */
@NullMarked
package dev.oriel.epoch;

import org.jspecify.annotations.NullMarked;
