/** Window memory: regions, reductions, and the words that lock them. */
package dev.oriel.memory;
