/** A window's state, memory and frames. */
@NullMarked
package dev.oriel.window;

import org.jspecify.annotations.NullMarked;
