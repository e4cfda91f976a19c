package dev.oriel.job;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.config.Claims;
import dev.oriel.config.Settings;
import dev.oriel.progress.Engine;
import dev.oriel.progress.Waiter;
import dev.oriel.spi.Log;
import dev.oriel.support.Platform;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.OptionalInt;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** The time that a rank has to join: its waits, its retries, and the notice that it gives. */
public final class JoinTimer {
  private static final long FIRST_PAUSE_NANOS = 2_000_000;
  private static final long MAX_PAUSE_NANOS = 100_000_000;

  /** How often a rank that gets no answer looks whether it has the right address. */
  static final long RECHECK_NANOS = 1_000_000_000;

  /** Time for rank 0's last word to get out, and to arrive. */
  static final long GRACE_NANOS = 2_000_000_000L;

  /** When a rank says for whom it waits, and how long a rank that has left has to come back. */
  static final long NOTICE_NANOS = 5_000_000_000L;

  private final Settings settings;
  private final Platform platform;
  private final Engine engine;
  private final Waiter waiter;

  /** Whether the rendezvous may still be held by a job that this process has left. */
  final boolean hasPredecessor;

  /** Whether the rendezvous led to a running job when this rank came. */
  final boolean mayBeLate;

  private long start;
  private long pauseNanos = FIRST_PAUSE_NANOS;
  private boolean noticed;

  public JoinTimer(Settings settings, Platform platform, Engine engine, Waiter waiter) {
    this.settings = settings;
    this.platform = platform;
    this.engine = engine;
    this.waiter = waiter;
    start = platform.nanoTime();
    hasPredecessor = Claims.hasPredecessor(settings);
    mayBeLate = !hasPredecessor && settings.rendezvous().mayHaveJob();
  }

  void restart() {
    start = platform.nanoTime();
  }

  long now() {
    return platform.nanoTime();
  }

  boolean awaitFor(BooleanSupplier condition, long nanos) {
    return waiter.await(_ -> condition.getAsBoolean(), 0, nanos, null);
  }

  /** Says once for whom this rank waits. The caller does not hold the engine lock. */
  void notice(String awaited) {
    if (!noticed && platform.nanoTime() - start >= NOTICE_NANOS) {
      noticed = true;
      Log.warnNow(
          "rank %d is still waiting for %s at %s, for up to %s%s"
              .formatted(
                  settings.rank(),
                  awaited,
                  settings.rendezvous(),
                  limit(),
                  settings.rendezvous().advice()));
    }
  }

  @Nullable String ended() {
    OptionalInt rank = settings.rendezvous().endedRank();
    if (rank.isEmpty()) {
      return null;
    } else if (!mayBeLate) {
      return "rank " + rank.getAsInt() + " ended without joining";
    }
    return settings.rendezvous().isLost(rank.getAsInt())
        ? "rank " + rank.getAsInt() + " has ended for good, so the job will not ask for this rank"
        : null;
  }

  interface Attempt {
    InetSocketAddress run() throws IOException;
  }

  InetSocketAddress retry(Attempt attempt) {
    IOException reason = null;
    while (true) {
      boolean late = nanosLeft() < RECHECK_NANOS;
      try {
        return attempt.run();
      } catch (IOException e) {
        // An attempt that the deadline cut short says less than the one before it.
        reason = reason != null && late && nanosLeft() <= 0 ? reason : e;
        if (nanosLeft() <= 0) {
          throw new RmaException(
              ErrorClass.PROC_FAILED,
              "rank %d could not reach rank 0 at %s within %s: %s%s"
                  .formatted(
                      settings.rank(),
                      settings.rendezvous(),
                      limit(),
                      reason.getMessage(),
                      settings.rendezvous().advice()),
              reason);
        }
      }
      pause("rank 0 (" + reason.getMessage() + ")");
    }
  }

  void pause(String awaited) {
    String ended = ended();
    if (ended != null) {
      throw new RmaException(ErrorClass.PROC_FAILED, ended);
    }
    notice(awaited);
    engine.locked(() -> awaitFor(() -> false, pauseNanos));
    pauseNanos = Math.min(pauseNanos + pauseNanos / 4, MAX_PAUSE_NANOS);
  }

  String limit() {
    return settings.joinTimeout().toMillis() / 1000.0 + " s";
  }

  long nanosLeft() {
    return start + settings.joinTimeout().toNanos() - platform.nanoTime();
  }
}
