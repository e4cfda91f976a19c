package dev.oriel.cli.launch;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Carries the standard output and error of a job's ranks to the launcher's. */
final class Outputs {
  private static final long MAX_DELAY_NANOS = SECONDS.toNanos(2);
  private static final long MAX_HELD_BYTES =
      Math.min(64 << 20, Runtime.getRuntime().maxMemory() / 16);

  private final boolean merged = StandardStream.areMerged();
  private final List<Pump> pumps = new CopyOnWriteArrayList<>();
  private final Consumer<IOException> outFailed;
  private final Consumer<IOException> errFailed;
  private final Output out;
  private final Output err;

  Outputs(BiConsumer<StandardStream, IOException> onFailure) {
    outFailed = e -> onFailure.accept(StandardStream.OUT, e);
    errFailed = e -> onFailure.accept(StandardStream.ERR, e);
    // People read a terminal or a log as it grows. Anything else is data, which a cut would spoil.
    boolean data = !merged && !StandardStream.OUT.isDevice();
    out = open(StandardStream.OUT, data ? Long.MAX_VALUE : MAX_DELAY_NANOS, outFailed);
    err = merged ? out : open(StandardStream.ERR, MAX_DELAY_NANOS, errFailed);
  }

  private static Output open(
      StandardStream stream, long maxDelayNanos, Consumer<IOException> onFailure) {
    Output output = new Output(stream, maxDelayNanos, MAX_HELD_BYTES, System::nanoTime);
    Runnable timer =
        () -> {
          try {
            output.keepTime();
          } catch (IOException e) {
            onFailure.accept(e);
          } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
          }
        };
    Thread.ofPlatform().name("oriel-output-timer").daemon().start(timer);
    return output;
  }

  /**
   * Starts a rank. If the streams are merged, one pipe keeps the order in which it writes.
   *
   * @param tag what to put before each of its lines, or null
   */
  Process start(ProcessBuilder builder, @Nullable String tag) throws IOException {
    Process process = builder.redirectErrorStream(merged).start();
    pump(process.getInputStream(), out, tag, outFailed);
    if (!merged) {
      pump(process.getErrorStream(), err, tag, errFailed);
    }
    return process;
  }

  private void pump(
      InputStream source, Output output, @Nullable String tag, Consumer<IOException> onFailure) {
    Pump pump = new Pump(source, output, onFailure);
    if (tag != null) {
      output.tag(pump, tag.getBytes(US_ASCII));
    }
    pumps.add(pump);
    pump.start();
  }

  /** Prints whole lines of the launcher's own on standard error. */
  void print(String lines) {
    try {
      err.interject(lines.getBytes(System.err.charset()));
    } catch (IOException e) {
      errFailed.accept(e);
    }
  }

  /** Waits until the output of the ranks, which have ended, is through. */
  void finish() throws InterruptedException {
    for (Pump pump : pumps) {
      pump.finish();
    }
  }

  /** The same, until a deadline on {@link System#nanoTime}'s clock. */
  void finishBy(long deadline) throws InterruptedException {
    for (Pump pump : pumps) {
      pump.finishBy(deadline);
    }
  }
}
