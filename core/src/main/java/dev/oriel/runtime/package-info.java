/** Builds a rank, and takes it into and out of its job. Start reading at {@code Node}. */
@NullMarked
package dev.oriel.runtime;

import org.jspecify.annotations.NullMarked;
