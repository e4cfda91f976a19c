package dev.oriel.collective;

import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * A message that has arrived or been offered.
 *
 * @param source the sender's world rank
 * @param tag the program's tag, or below -1 for a step of a collective
 * @param data the bytes, or null while the sender still has them under {@code offerId}
 */
public record Envelope(
    int source, int tag, long length, @Nullable MemorySegment data, int offerId) {}
