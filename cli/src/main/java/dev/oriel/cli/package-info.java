/** The {@code oriel} command. Its classes are not part of Oriel's API. */
@NullMarked
package dev.oriel.cli;

import org.jspecify.annotations.NullMarked;
