/** Window memory: regions, reductions, and the words that lock them. */
@NullMarked
package dev.oriel.memory;

import org.jspecify.annotations.NullMarked;
