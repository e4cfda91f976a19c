/**
 * The implementations of the API: the engine lock, waiting, and the blocking calls built from the
 * other packages' steps.
 */
@NullMarked
package dev.oriel.runtime;

import org.jspecify.annotations.NullMarked;
