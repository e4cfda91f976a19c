package dev.oriel.cli.launch;

import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;

/** Copies one of a rank's streams to the launcher's, in whole lines, on a thread of its own. */
final class LinePump implements Runnable {
  /**
   * A longer line goes in pieces. To hold the output for the rest of it could deadlock, since its
   * rank may be waiting for one that is blocked on printing.
   */
  static final int MAX_LINE_BYTES = 1 << 20;

  private static final long SILENCE_MILLIS = 500;

  private final InputStream source;
  private final Output output;
  private final Consumer<IOException> onFailure;
  private final Thread thread = new Thread(this, "oriel-output");

  /** Odd while the thread waits for the rank, and even while it writes. */
  private final AtomicLong phase = new AtomicLong();

  LinePump(InputStream source, Output output, Consumer<IOException> onFailure) {
    this.source = source;
    this.output = output;
    this.onFailure = onFailure;
  }

  void start() {
    thread.setDaemon(true);
    thread.start();
  }

  @Override
  public void run() {
    byte[] buffer = new byte[16 << 10];
    int held = 0;
    try {
      for (int count; (count = read(buffer, held)) >= 0; ) {
        int end = held + count;
        int whole = end;
        while (whole > held && buffer[whole - 1] != '\n') {
          whole--;
        }
        if (whole == held) {
          whole = end == MAX_LINE_BYTES ? end : 0;
        }
        output.write(this, buffer, whole);
        held = end - whole;
        System.arraycopy(buffer, whole, buffer, 0, held);
        if (held == buffer.length) {
          buffer = Arrays.copyOf(buffer, 2 * held);
        }
      }
      output.write(this, buffer, held);
    } catch (IOException e) {
      onFailure.accept(e);
    }
  }

  private int read(byte[] buffer, int offset) throws IOException {
    phase.incrementAndGet();
    try {
      return source.read(buffer, offset, buffer.length - offset);
    } finally {
      phase.incrementAndGet();
    }
  }

  /**
   * Waits until an ended rank's output is through, however slow its reader. Gives up on a silent
   * pipe, which a child of the rank can hold open for ever.
   */
  void finish() throws InterruptedException {
    long before;
    do {
      before = phase.get();
      thread.join(SILENCE_MILLIS);
    } while (thread.isAlive() && (before % 2 == 0 || before != phase.get()));
  }

  /** Waits for the output to be through, until a deadline on {@link System#nanoTime}'s clock. */
  void finishBy(long deadline) throws InterruptedException {
    TimeUnit.NANOSECONDS.timedJoin(thread, deadline - System.nanoTime());
  }
}
