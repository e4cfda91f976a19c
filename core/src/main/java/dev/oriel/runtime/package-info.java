/** Builds a rank, and takes it into and out of its job. Start reading at {@code Node}. */
package dev.oriel.runtime;
