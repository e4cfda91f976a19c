/** The {@code oriel} command. */
@NullMarked
package dev.oriel.cli;

import org.jspecify.annotations.NullMarked;
