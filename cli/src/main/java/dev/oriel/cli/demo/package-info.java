/**
 * {@code oriel demo}: a word count in a hash table that is spread over the ranks' windows.
 *
 * <p>Start with {@code WordCount}, which is what each rank does. The one-sided calls are in {@code
 * SharedTable} and {@code Merge}, with smaller uses in {@code Ranking} and {@code Progress}. All of
 * it is written on Oriel's public API.
 */
@NullMarked
package dev.oriel.cli.demo;

import org.jspecify.annotations.NullMarked;
