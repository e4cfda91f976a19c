package dev.oriel.job;

import static java.util.Objects.requireNonNullElse;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.bootstrap.AddressBook;
import dev.oriel.bootstrap.Report;
import dev.oriel.bootstrap.Welcomes;
import dev.oriel.config.Settings;
import dev.oriel.progress.Engine;
import dev.oriel.spi.Network;
import dev.oriel.wire.Handshake;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.function.BooleanSupplier;

/** Reports a rank at the lobby, and waits there until its job starts or takes it in. */
public final class Reporter {
  private final Settings settings;
  private final Engine engine;
  private final JoinTimer timer;
  private final Network tcp;
  private final Report report;
  private final AddressBook addressBook;
  private final Welcomes welcomes;

  public Reporter(
      Settings settings,
      Engine engine,
      JoinTimer timer,
      Network tcp,
      Report report,
      AddressBook addressBook,
      Welcomes welcomes) {
    this.settings = settings;
    this.engine = engine;
    this.timer = timer;
    this.tcp = tcp;
    this.report = report;
    this.addressBook = addressBook;
    this.welcomes = welcomes;
  }

  /** Returns once this rank is in. What it says of itself may be a refusal. */
  void join(Handshake word) {
    do {
      timer.retry(() -> reportOnce(word));
    } while (!awaitJob());
    engine.locked(report::end);
  }

  /** At rank 0: returns whether a running job keeps the lobby, and has no other rank 0. */
  boolean findsJob() {
    try {
      InetSocketAddress address = settings.rendezvous().locate();
      engine.lock();
      try {
        var question = new Handshake.Refusal(Handshake.Kind.FINAL, "it has only asked", "");
        report.begin(tcp.dial(address), address.getAddress(), question);
        timer.awaitFor(this::isSettled, Math.min(timer.nanosLeft(), JoinTimer.GRACE_NANOS));
        report.end();
        if (report.isTaken()) {
          throw refused(ErrorClass.ARG);
        }
        return report.isAdmitted();
      } finally {
        engine.unlock();
      }
    } catch (IOException _) {
      return false;
    }
  }

  /** Waits in the lobby, and returns false if this rank must report again. */
  private boolean awaitJob() {
    // Rank 0 started its clock before now, and it alone can say who is missing.
    long limit = timer.now() + settings.joinTimeout().toNanos() + JoinTimer.GRACE_NANOS;
    while (true) {
      boolean queued;
      String absent;
      engine.lock();
      try {
        long nanos =
            timer.nanosLeft() > 0
                ? Math.min(timer.nanosLeft(), JoinTimer.RECHECK_NANOS)
                : JoinTimer.RECHECK_NANOS;
        boolean settled = timer.awaitFor(this::isSettled, nanos);
        queued = report.isQueued();
        if (isIn()) {
          return true;
        } else if (report.refusal() != null) {
          throw refused(ErrorClass.PROC_FAILED);
        } else if (queued && timer.nanosLeft() <= 0) {
          throw new RmaException(
              ErrorClass.PROC_FAILED,
              "the job at %s runs, and has not asked for a new rank %d within %s; its ranks must call replaceFailed or grow"
                  .formatted(settings.rendezvous(), settings.rank(), timer.limit()));
        } else if (settled && queued) {
          return false;
        } else if (settled || timer.now() - limit > 0) {
          throw new RmaException(
              ErrorClass.PROC_FAILED,
              "rank 0 at %s left before all had joined: %s"
                  .formatted(settings.rendezvous(), setback()));
        }
        absent = queued ? "the job to call replaceFailed or grow" : report.absent();
      } finally {
        engine.unlock();
      }
      if (queued && settings.rendezvous().hasMoved()) {
        return false;
      } else if (absent != null) {
        timer.notice(absent);
      }
    }
  }

  boolean isIn() {
    return addressBook.isComplete() || welcomes.received() != null;
  }

  /** Returns once rank 0 has admitted this rank. */
  private InetSocketAddress reportOnce(Handshake own) throws IOException {
    if (engine.get(this::isIn)) {
      return new InetSocketAddress(0);
    }
    InetSocketAddress rankZero = settings.rendezvous().locate();
    engine.lock();
    try {
      report.begin(tcp.dial(rankZero), rankZero.getAddress(), own);
    } finally {
      engine.unlock();
    }
    awaitAnswer();
    engine.lock();
    try {
      if (report.isAdmitted() || isIn()) {
        return rankZero;
      } else if (report.refusal() == null) {
        throw new IOException(setback());
      } else if (timer.hasPredecessor
          || (!report.isRefusalProven() && settings.rendezvous().mayBeStale())) {
        throw new IOException("the rank there refused: " + report.refusal());
      }
      throw refused(ErrorClass.ARG);
    } finally {
      engine.unlock();
    }
  }

  private void awaitAnswer() {
    BooleanSupplier answered = () -> report.isAdmitted() || isSettled();
    while (!engine.get(
            () -> timer.awaitFor(answered, Math.min(timer.nanosLeft(), JoinTimer.RECHECK_NANOS)))
        && timer.nanosLeft() > 0
        && !settings.rendezvous().hasMoved()) {
      timer.notice("rank 0, which does not answer,");
    }
  }

  private String setback() {
    return requireNonNullElse(report.setback(), "it did not answer");
  }

  private RmaException refused(ErrorClass kind) {
    return new RmaException(
        kind,
        "rank 0 at %s refused rank %d: %s"
            .formatted(settings.rendezvous(), settings.rank(), report.refusal()));
  }

  private boolean isSettled() {
    return isIn() || report.refusal() != null || report.setback() != null;
  }
}
