package dev.oriel.cli.launch;

import java.io.IOException;
import java.io.InputStream;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;

/** Copies one of a rank's streams to the launcher's, on a thread of its own. */
final class Pump implements Runnable {
  private static final long SILENCE_MILLIS = 500;

  private final InputStream source;
  private final Output output;
  private final Consumer<IOException> onFailure;
  private final Thread thread = new Thread(this, "oriel-output");

  /** Odd while the thread waits for the rank, and even while it writes. */
  private final AtomicLong phase = new AtomicLong();

  Pump(InputStream source, Output output, Consumer<IOException> onFailure) {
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
    try {
      for (int count; (count = read(buffer)) >= 0; ) {
        output.write(this, buffer, count);
      }
    } catch (IOException e) {
      onFailure.accept(e);
    }
    end();
  }

  private void end() {
    try {
      output.end(this);
    } catch (IOException e) {
      onFailure.accept(e);
    }
  }

  private int read(byte[] buffer) throws IOException {
    phase.incrementAndGet();
    try {
      return source.read(buffer);
    } finally {
      phase.incrementAndGet();
    }
  }

  /**
   * Waits until an ended rank's output is through, however slow its reader. Gives up on a silent
   * pipe, which a process that has left the job can hold open for ever.
   */
  void finish() throws InterruptedException {
    long before;
    do {
      before = phase.get();
      thread.join(SILENCE_MILLIS);
    } while (thread.isAlive() && (before % 2 == 0 || before != phase.get()));
    end();
  }

  /** Waits for the output to be through, until a deadline on {@link System#nanoTime}'s clock. */
  void finishBy(long deadline) throws InterruptedException {
    TimeUnit.NANOSECONDS.timedJoin(thread, deadline - System.nanoTime());
  }
}
