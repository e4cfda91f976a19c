/** The {@code oriel doctor} command. */
@NullMarked
package dev.oriel.cli.doctor;

import org.jspecify.annotations.NullMarked;
