/** Builds a rank from its parts. Start reading at {@code Node}. */
package dev.oriel.runtime;
