package dev.oriel.cli.trace;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.io.OutputStream;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * The journals of a job, in one file that the launcher and every rank map. So nothing needs to be
 * flushed or sent, and a rank that is killed loses nothing.
 *
 * <p>Times are those of {@link System#nanoTime}, which is one clock for all processes of a host.
 */
final class Recording {
  private static final int MAX_RANK_EVENTS = 1 << 17;

  /** About 200 MB of JSON, which a browser can still open. */
  private static final int MAX_JOB_EVENTS = 1 << 20;

  private static final long ORIGIN = 0;
  private static final long RANKS = 8;
  private static final long STATE = 12;
  private static final long HEADER_BYTES = 64;

  private static final int RUNNING = 0;
  private static final int STOPPED = 1;
  private static final int SAVED = 2;

  private static final VarHandle INT = JAVA_INT.varHandle();

  private final MemorySegment memory;

  private Recording(MemorySegment memory) {
    this.memory = memory;
  }

  static Recording create(Path file, int ranks) throws IOException {
    // Real blocks, because a store into a hole of a full disk would crash the rank.
    try (OutputStream out = Files.newOutputStream(file, CREATE_NEW)) {
      out.write(new byte[(int) HEADER_BYTES]);
      byte[] journal = new byte[Math.toIntExact(Journal.byteSize(capacity(ranks)))];
      for (int rank = 0; rank < ranks; rank++) {
        out.write(journal);
      }
    }
    Recording recording = open(file);
    recording.memory.set(JAVA_LONG, ORIGIN, System.nanoTime());
    recording.memory.set(JAVA_INT, RANKS, ranks);
    return recording;
  }

  static Recording open(Path file) throws IOException {
    try (FileChannel channel = FileChannel.open(file, READ, WRITE)) {
      return new Recording(
          channel.map(FileChannel.MapMode.READ_WRITE, 0, channel.size(), Arena.global()));
    }
  }

  private static int capacity(int ranks) {
    return Math.min(MAX_RANK_EVENTS, MAX_JOB_EVENTS / ranks & -16);
  }

  /** Returns how many ended events each rank keeps. */
  int capacity() {
    return capacity(ranks());
  }

  int ranks() {
    return memory.get(JAVA_INT, RANKS);
  }

  long origin() {
    return memory.get(JAVA_LONG, ORIGIN);
  }

  Journal journal(int rank) {
    long bytes = Journal.byteSize(capacity());
    return new Journal(
        memory.asSlice(HEADER_BYTES + rank * bytes, bytes), capacity(), () -> state() != RUNNING);
  }

  /** Stops all ranks' recording. Returns true to one caller of all, who is to save it. */
  boolean stop() {
    return INT.compareAndSet(memory, STATE, RUNNING, STOPPED);
  }

  void markSaved() {
    INT.setVolatile(memory, STATE, SAVED);
  }

  boolean isSaved() {
    return state() == SAVED;
  }

  private int state() {
    return (int) INT.getVolatile(memory, STATE);
  }
}
