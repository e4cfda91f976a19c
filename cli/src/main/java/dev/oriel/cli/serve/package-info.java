/** {@code oriel serve}: windows for clients, with no program. */
@NullMarked
package dev.oriel.cli.serve;

import org.jspecify.annotations.NullMarked;
