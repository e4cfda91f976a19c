/**
 * {@code oriel demo}: a word count in a map that is spread over the ranks.
 *
 * <p>Start with {@code WordCount}, which is what each rank does. The map is in {@code Counts}, and
 * {@code Ranking} and {@code Progress} each use a window. All of it is written on Oriel's public
 * API.
 */
@NullMarked
package dev.oriel.cli.demo;

import org.jspecify.annotations.NullMarked;
