package dev.oriel.cli.bench;

import static dev.oriel.cli.bench.Fixture.BLOCKS;
import static dev.oriel.cli.bench.Fixture.BLOCK_BYTES;
import static dev.oriel.cli.bench.Fixture.BURST;
import static dev.oriel.cli.bench.Fixture.STRIDE_BYTES;
import static dev.oriel.cli.bench.Fixture.TARGET;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.oriel.Datatype;
import dev.oriel.LockType;
import dev.oriel.Op;
import dev.oriel.Window;
import java.util.Locale;

/**
 * The work that is timed. A step can take as little as ten nanoseconds, so each scenario has a loop
 * of its own: one shared loop would add a call that the JIT cannot inline to every step.
 */
enum Scenario {
  LOCK_PUT_UNLOCK(Mode.OWN_LOCK, Unit.LATENCY, Outcome.LAST_STEP) {
    @Override
    void run(Fixture f, Window window, long done, int count) {
      for (int i = 0; i < count; i++) {
        window.lockLazily(LockType.EXCLUSIVE, TARGET);
        window.putLong(TARGET, 0, done + i + 1);
        window.unlock(TARGET);
      }
    }
  },
  PUT_FLUSH(Mode.SHARED_LOCK, Unit.LATENCY, Outcome.LAST_STEP) {
    @Override
    void run(Fixture f, Window window, long done, int count) {
      for (int i = 0; i < count; i++) {
        window.putLong(TARGET, 0, done + i + 1);
        window.flush(TARGET);
      }
    }
  },
  GET_FLUSH(Mode.SHARED_LOCK, Unit.LATENCY, Outcome.FETCHED) {
    @Override
    void run(Fixture f, Window window, long done, int count) {
      for (int i = 0; i < count; i++) {
        f.wrongBits |= window.getLong(TARGET, 0) ^ Fixture.FIRST_WORD;
        window.flush(TARGET);
      }
    }
  },
  FETCH_ADD(Mode.SHARED_LOCK, Unit.LATENCY, Outcome.LAST_STEP) {
    @Override
    void run(Fixture f, Window window, long done, int count) {
      for (int i = 0; i < count; i++) {
        f.wrongBits |= window.fetchAndAdd(TARGET, 0, 1) ^ (done + i);
      }
    }
  },
  COMPARE_SWAP(Mode.SHARED_LOCK, Unit.LATENCY, Outcome.LAST_STEP) {
    @Override
    void run(Fixture f, Window window, long done, int count) {
      for (int i = 0; i < count; i++) {
        f.wrongBits |= window.compareAndSwap(TARGET, 0, done + i, done + i + 1) ^ (done + i);
      }
    }
  },
  FENCE_PUT(Mode.FENCE, Unit.LATENCY, Outcome.LAST_STEP) {
    @Override
    void run(Fixture f, Window window, long done, int count) {
      for (int i = 0; i < count; i++) {
        if (f.isOrigin) {
          window.putLong(TARGET, 0, done + i + 1);
        }
        window.fence();
      }
    }
  },
  PSCW_PUT(Mode.PSCW, Unit.LATENCY, Outcome.LAST_STEP) {
    @Override
    void run(Fixture f, Window window, long done, int count) {
      for (int i = 0; i < count; i++) {
        if (f.isOrigin) {
          window.start(f.peer);
          window.putLong(TARGET, 0, done + i + 1);
          window.complete();
        } else {
          window.post(f.peer);
          window.await();
        }
      }
    }
  },
  STRIDED_PUT(Mode.SHARED_LOCK, Unit.LATENCY, Outcome.PATTERN_IN_COLUMN) {
    @Override
    void run(Fixture f, Window window, long done, int count) {
      for (int i = 0; i < count; i++) {
        window.put(TARGET, 0, Fixture.COLUMN, f.buffer, Fixture.ROW);
        window.flush(TARGET);
      }
    }
  },
  PUT_RATE(Mode.SHARED_LOCK, Unit.RATE, Outcome.LAST_STEP_IN_COLUMN) {
    @Override
    void run(Fixture f, Window window, long done, int count) {
      for (int i = 0; i < count; i++) {
        for (int call = 0; call < BURST; call++) {
          window.putLong(TARGET, call * STRIDE_BYTES, done + i + 1);
        }
        window.flush(TARGET);
      }
    }
  },
  ACCUMULATE_RATE(Mode.SHARED_LOCK, Unit.RATE, Outcome.LAST_STEP_IN_COLUMN) {
    @Override
    void run(Fixture f, Window window, long done, int count) {
      for (int i = 0; i < count; i++) {
        for (int call = 0; call < BURST; call++) {
          window.accumulateLong(TARGET, call * STRIDE_BYTES, 1, Op.SUM);
        }
        window.flush(TARGET);
      }
    }
  },
  PUT_BANDWIDTH(Mode.SHARED_LOCK, Unit.BANDWIDTH, Outcome.PATTERN_AT_TARGET) {
    @Override
    void run(Fixture f, Window window, long done, int count) {
      for (int i = 0; i < count; i++) {
        for (int block = 0; block < BLOCKS; block++) {
          window.put(TARGET, block * BLOCK_BYTES, f.blocks[block]);
        }
        window.flush(TARGET);
      }
    }
  },
  GET_BANDWIDTH(Mode.SHARED_LOCK, Unit.BANDWIDTH, Outcome.PATTERN_AT_ORIGIN) {
    @Override
    void run(Fixture f, Window window, long done, int count) {
      for (int i = 0; i < count; i++) {
        for (int block = 0; block < BLOCKS; block++) {
          window.get(TARGET, block * BLOCK_BYTES, f.blocks[block]);
        }
        window.flush(TARGET);
      }
    }
  },
  ACCUMULATE_BANDWIDTH(Mode.SHARED_LOCK, Unit.BANDWIDTH, Outcome.PATTERN_SUMMED) {
    @Override
    void run(Fixture f, Window window, long done, int count) {
      for (int i = 0; i < count; i++) {
        for (int block = 0; block < BLOCKS; block++) {
          window.accumulate(TARGET, block * BLOCK_BYTES, f.blocks[block], Datatype.DOUBLE, Op.SUM);
        }
        window.flush(TARGET);
      }
    }
  },
  BUSY_TARGET(Mode.BUSY_TARGET, Unit.LATENCY, Outcome.LAST_STEP) {
    @Override
    void run(Fixture f, Window window, long done, int count) {
      LOCK_PUT_UNLOCK.run(f, window, done, count);
    }
  },
  SIGNAL_PING_PONG(Mode.SIGNALS, Unit.LATENCY, Outcome.SIGNALLED) {
    @Override
    void run(Fixture f, Window window, long done, int count) {
      int peer = f.isOrigin ? TARGET : Fixture.ORIGIN;
      for (long step = done + 1; step <= done + count; step++) {
        if (!f.isOrigin) {
          f.wrongBits |= window.awaitSignal(peer, Fixture.COUNTER, step) ^ step;
        }
        f.word.set(JAVA_LONG, 0, step);
        window.putWithSignal(peer, 0, f.word, Fixture.COUNTER);
        if (f.isOrigin) {
          f.wrongBits |= window.awaitSignal(peer, Fixture.COUNTER, step) ^ step;
        }
      }
    }
  },
  HELD_LOCK_PUT_UNLOCK(Mode.OWN_LOCK, Unit.LATENCY, Outcome.LAST_STEP) {
    @Override
    void run(Fixture f, Window window, long done, int count) {
      for (int i = 0; i < count; i++) {
        window.lock(LockType.EXCLUSIVE, TARGET);
        window.putLong(TARGET, 0, done + i + 1);
        window.unlock(TARGET);
      }
    }
  };

  /** What surrounds the steps. */
  enum Mode {
    OWN_LOCK,
    SHARED_LOCK,
    FENCE,
    PSCW,
    BUSY_TARGET,
    SIGNALS
  }

  final Mode mode;
  final Unit unit;
  final Outcome outcome;

  Scenario(Mode mode, Unit unit, Outcome outcome) {
    this.mode = mode;
    this.unit = unit;
    this.outcome = outcome;
  }

  /** Takes {@code count} steps, after the {@code done} since the fixture's reset. */
  abstract void run(Fixture f, Window window, long done, int count);

  String label() {
    return name().toLowerCase(Locale.ROOT);
  }
}
