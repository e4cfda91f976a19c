package dev.oriel.runtime;

/** One reading of a rank's counters, which {@link dev.oriel.Counters} documents. */
public record Counts(long operations, long bytes, long queuedLocks, long failedRanks) {}
