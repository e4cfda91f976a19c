package dev.oriel.global.array;

import org.jspecify.annotations.Nullable;

/**
 * How a program asks for an array to be cut. {@link Grid} checks it, and fills in what is null.
 *
 * @param counts the number of blocks along each dimension
 * @param ghosts the ghost cells on either side of a block, for each dimension
 * @param periodic the dimensions that wrap around
 */
@SuppressWarnings("ArrayRecordComponent") // Cuts are never compared.
public record Cuts(int @Nullable [] counts, long @Nullable [] ghosts, int[] periodic) {}
