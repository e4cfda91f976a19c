/** Frames and control messages: their format, and their way to and from a link. */
@NullMarked
package dev.oriel.wire;

import org.jspecify.annotations.NullMarked;
