/** The timeline of {@code oriel run --trace}: recorded by each rank, and merged at the end. */
@NullMarked
package dev.oriel.cli.trace;

import org.jspecify.annotations.NullMarked;
