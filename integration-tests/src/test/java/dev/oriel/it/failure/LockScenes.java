package dev.oriel.it.failure;

import static dev.oriel.ErrorClass.LOCK_POISONED;
import static dev.oriel.ErrorClass.PROC_FAILED;
import static dev.oriel.LockType.EXCLUSIVE;
import static dev.oriel.LockType.SHARED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.Epoch;
import dev.oriel.ErrorClass;
import dev.oriel.LockType;
import dev.oriel.Op;
import dev.oriel.RmaException;
import java.util.List;

/** The victim's roles under {@code lock} or {@code lockAll}. */
final class LockScenes {
  private LockScenes() {}

  static List<Scene> of(Round round, boolean all) {
    return List.of(
        new Holder(round, all),
        new Waiter(round, all),
        new Target(round, all),
        new Traffic(round, all));
  }

  private abstract static class LockScene extends Scene {
    final boolean all;

    LockScene(Round round, boolean all, String role) {
      super(round, (all ? "lockAll " : "lock ") + role);
      this.all = all;
    }

    final Epoch open(LockType type, int rank) {
      return all ? window.lockAll() : window.lock(type, rank);
    }

    final long read(int rank, long displacement) {
      try (Epoch _ = window.lock(EXCLUSIVE, rank)) {
        return window.getLong(rank, displacement);
      }
    }

    /** Returns the class of the error that the calls throw, or null if they throw none. */
    static ErrorClass outcome(Runnable calls) {
      try {
        calls.run();
        return null;
      } catch (RmaException e) {
        return e.errorClass();
      }
    }
  }

  /** The victim has written under its lock, and both survivors are queued behind it. */
  private static final class Holder extends LockScene {
    Holder(Round round, boolean all) {
      super(round, all, "holder");
    }

    @Override
    void placeVictim() {
      open(EXCLUSIVE, OWNER);
      window.putLong(OWNER, 0, 42);
      window.flush(OWNER);
    }

    @Override
    void placeSurvivor() {
      begin(
          () -> {
            try (Epoch _ = window.lock(EXCLUSIVE, OWNER)) {
              window.accumulateLong(OWNER, 0, all ? 0 : 1000, Op.SUM);
            }
          });
    }

    @Override
    void afterFailure() {
      assertThat(outcome(this::finish)).isEqualTo(all ? null : LOCK_POISONED);
      assertThat(read(GUEST, 0)).isZero();
    }

    @Override
    void afterExit() {

      if (!all && self == GUEST) {
        assertThat(outcome(() -> read(OWNER, 0))).isEqualTo(LOCK_POISONED);
        try (Epoch _ = window.lockAll()) {
          assertThat(window.getLong(GUEST, 0)).isZero();
          assertThat(outcome(() -> window.getLong(OWNER, 0))).isEqualTo(LOCK_POISONED);
        } catch (RmaException e) {
          assertThat(e.errorClass()).isEqualTo(LOCK_POISONED);
        }
        try (Epoch _ = window.lockForRecovery(OWNER)) {
          assertThat(window.getLong(OWNER, 0)).isEqualTo(42);
          window.markRepaired(OWNER);
        }
      }
      until(() -> outcome(() -> read(OWNER, 0)) != LOCK_POISONED);
      assertThat(read(OWNER, 0)).isEqualTo(42);
    }
  }

  /** The owner holds its lock, the victim is queued with a put, and the guest behind that. */
  private static final class Waiter extends LockScene {
    Waiter(Round round, boolean all) {
      super(round, all, "waiter");
    }

    @Override
    void prepare() {
      if (self == OWNER) {
        window.lock(EXCLUSIVE, OWNER);
      }
    }

    @Override
    void placeVictim() {
      begin(
          () -> {
            open(EXCLUSIVE, OWNER);
            window.putLong(OWNER, 0, 13);
            window.flush(OWNER);
          });
    }

    @Override
    void placeSurvivor() {
      if (self == GUEST) {
        begin(() -> assertThat(read(OWNER, 0)).isZero());
      }
    }

    @Override
    void afterFailure() {
      if (self == OWNER) {
        window.unlock(OWNER);
      } else {
        finish();
      }
    }

    @Override
    void afterExit() {
      assertThat(read(OWNER, 0)).isZero();
    }
  }

  /** The owner is at work on the victim's part, and the guest is queued for it. */
  private static final class Target extends LockScene {
    Target(Round round, boolean all) {
      super(round, all, "target");
    }

    @Override
    void prepare() {
      if (self == OWNER) {
        open(SHARED, VICTIM);
        window.getLong(VICTIM, 0);
      }
    }

    @Override
    void placeSurvivor() {
      begin(
          () -> {
            while (self == OWNER) {
              window.accumulateLong(VICTIM, 0, 1, Op.SUM);
              window.flush(VICTIM);
              pace();
            }
            read(VICTIM, 0);
          });
    }

    @Override
    void afterFailure() {
      assertNamesVictim(this::finish);
      if (self == OWNER && all) {
        assertThat(window.fetchAndAdd(GUEST, 0, 1)).isZero();
        assertThat(outcome(window::unlockAll)).isIn(null, PROC_FAILED);
      } else if (self == OWNER) {
        assertNamesVictim(() -> window.unlock(VICTIM));
      }
      assertNamesVictim(() -> read(VICTIM, 0));
      assertThat(read(OWNER, 0)).isZero();
    }
  }

  /**
   * All three count at the owner without a break, so the victim is struck at any point of an epoch.
   * It tells the guest how many of its unlocks have returned.
   */
  private static final class Traffic extends LockScene {
    private volatile boolean over;
    private long returned;
    private long victimsCount;

    Traffic(Round round, boolean all) {
      super(round, all, "traffic");
    }

    @Override
    void placeVictim() {
      Runnable countAndTell =
          () -> {
            count();
            try (Epoch _ = window.lock(SHARED, GUEST)) {
              window.putLong(GUEST, 0, returned);
            }
          };
      countAndTell.run();
      begin(() -> until(() -> outcome(countAndTell) != null));
    }

    @Override
    void placeSurvivor() {
      begin(
          () -> {
            while (!over) {
              count();
              pace();
            }
          });
    }

    private void count() {
      try (Epoch _ = open(SHARED, OWNER)) {
        window.accumulateLong(OWNER, (long) self * Long.BYTES, 1, Op.SUM);
      }
      returned++;
    }

    @Override
    void afterFailure() {
      over = true;
      finish();
      victimsCount = peek(OWNER, VICTIM);
    }

    @Override
    void afterExit() {

      long told = peek(GUEST, VICTIM);
      assertThat(told).isPositive();
      assertThat(peek(OWNER, VICTIM)).isGreaterThanOrEqualTo(told);
      assertThat(peek(OWNER, self)).isEqualTo(returned);
      assertThat(peek(OWNER, VICTIM)).isEqualTo(victimsCount);
    }

    private long peek(int rank, int counter) {
      try (Epoch _ = window.lock(SHARED, rank)) {
        return window.getLong(rank, (long) counter * Long.BYTES);
      }
    }
  }
}
