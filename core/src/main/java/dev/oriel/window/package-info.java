/** A window's state, memory and frames. */
package dev.oriel.window;
