/** A map of bytes, as lists in a window that transactions change. Start with {@code MapLayout}. */
@NullMarked
package dev.oriel.global.map;

import org.jspecify.annotations.NullMarked;
