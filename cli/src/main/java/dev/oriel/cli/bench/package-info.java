/** The {@code oriel bench} command, written on the public API alone. */
@NullMarked
package dev.oriel.cli.bench;

import org.jspecify.annotations.NullMarked;
