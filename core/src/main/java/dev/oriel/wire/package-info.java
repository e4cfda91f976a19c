/** Frames and control messages: their format, and their way to and from a link. */
package dev.oriel.wire;
