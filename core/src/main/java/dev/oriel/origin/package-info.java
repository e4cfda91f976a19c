/**
 * The origin's side of a window: epochs, the order of operations, flow control and completion.
 * Nothing here blocks, and every caller holds the engine lock unless a method says otherwise.
 */
@NullMarked
package dev.oriel.origin;

import org.jspecify.annotations.NullMarked;
