package dev.oriel.runtime;

import static dev.oriel.Communicator.PROC_NULL;
import static dev.oriel.Messages.ANY_SOURCE;

import dev.oriel.ErrorClass;
import dev.oriel.Op;
import dev.oriel.RmaException;
import dev.oriel.layout.Element;
import dev.oriel.memory.Part;
import dev.oriel.origin.Access;
import dev.oriel.wire.Fault;
import java.lang.foreign.MemorySegment;
import java.util.function.LongPredicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Signals, and the wait for them. A signal is an ordinary accumulate: it follows its data because a
 * pipeline keeps the program's order, and its arrival makes the target test its waiters.
 */
final class SignalCalls {
  private final WindowState window;
  private final Engine engine;
  private final Operations operations;

  SignalCalls(WindowState window, Operations operations) {
    this.window = window;
    this.engine = window.engine;
    this.operations = operations;
  }

  void put(int rank, long displacement, MemorySegment source, long counter) {
    if (operations.checkTarget(rank, counter)) {
      // A counter that is out of range must not let the data through.
      window.access(rank).offset(counter, 0, Long.BYTES);
    }
    operations.put(rank, displacement, source, false);
    signal(rank, counter);
  }

  void signal(int rank, long counter) {
    if (!operations.checkTarget(rank, counter)) {
      return;
    }
    Access access = window.access(rank);
    if (window.isDynamic()) {
      settle(access, true);
    }
    operations.updateScalar(rank, counter, Element.LONG, Op.SUM, 1, false);
    Part part = access.part();
    if (part == null) {
      settle(access, false);
    } else if (part.sleepers().any()) {
      engine.locked(
          () -> {
            access.nudge();
            engine.links.flush();
          });
    }
  }

  /** Sends the operations on their way, waits for them, and throws a failure if one is known. */
  private void settle(Access access, boolean atTarget) {
    engine.lock();
    try {
      window.checkLive();
      window.patience.settle(
          access, atTarget ? access.pipeline().flush() : access.pipeline().flushLocal());
      access.completion().throwFault();
    } finally {
      engine.unlock();
    }
  }

  long await(int source, long counter, long atLeast) {
    operations.checkTarget(source == ANY_SOURCE ? PROC_NULL : source, counter);
    Access own = window.access(window.team.rank());
    var wait = new Wait(own, own.offset(counter, 0, Long.BYTES), source, atLeast);
    engine.lock();
    try {
      window.checkLive();
      wait.read();
      if (source == PROC_NULL || wait.isMet()) {
        engine.links.flush();
      } else {
        await(wait, source == ANY_SOURCE ? Engine.ANYBODY : window.team.worldRank(source));
      }
      return wait.value;
    } finally {
      engine.unlock();
    }
  }

  private void await(Wait wait, int worldRank) {
    Supplier<String> what = wait::describe;
    while (!wait.isMet()) {
      window.patience.await(wait, 0, worldRank, what);
      window.checkLive();
      // In this order, since the source may signal in place and then go.
      Fault hopeless = wait.isMet() ? null : wait.hopeless();
      if (!wait.isMet()) {
        wait.read();
        Fault.throwIfAny(wait.isMet() ? null : hopeless);
      }
    }
  }

  /** One thread's wait. Others test it too, under the engine lock, so the test never throws. */
  private final class Wait implements LongPredicate {
    private final Access own;
    private final long offset;
    private final int source;
    private final long atLeast;
    private long value;

    Wait(Access own, long offset, int source, long atLeast) {
      this.own = own;
      this.offset = offset;
      this.source = source;
      this.atLeast = atLeast;
    }

    @Override
    public boolean test(long unused) {
      try {
        if (window.isLive() && !isMet()) {
          read();
        }
      } catch (RmaException | IllegalStateException _) {
        return true; // The waiter reads again, and gets the exception itself.
      }
      return !window.isLive() || isMet() || hopeless() != null;
    }

    boolean isMet() {
      return value >= atLeast;
    }

    void read() {
      Part part = own.part();
      value = part != null ? part.readCounter(offset) : window.exposure.readAttached(offset);
    }

    @Nullable Fault hopeless() {
      if (source != ANY_SOURCE) {
        return window.absence(source);
      }
      Fault fault = engine.membership.crashIn(window.team, 0);
      for (int rank = 0; fault == null && rank < window.size; rank++) {
        if (rank != own.rank() && window.absence(rank) == null) {
          return null;
        }
      }
      return fault != null || window.size == 1
          ? fault
          : new Fault(ErrorClass.PROC_FAILED, "all other ranks have freed or closed the window");
    }

    String describe() {
      return "a signal from %s: the counter at offset %d is %d, not yet %d"
          .formatted(source == ANY_SOURCE ? "any rank" : "rank " + source, offset, value, atLeast);
    }
  }
}
