/** Frames and control messages: their format, and their way to and from a link. */
@Outlined
package dev.oriel.wire;

import dev.oriel.jit.Outlined;
