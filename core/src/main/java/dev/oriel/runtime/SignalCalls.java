package dev.oriel.runtime;

import static dev.oriel.Communicator.PROC_NULL;
import static dev.oriel.Messages.ANY_SOURCE;

import dev.oriel.ErrorClass;
import dev.oriel.Op;
import dev.oriel.RmaException;
import dev.oriel.layout.Element;
import dev.oriel.memory.Part;
import dev.oriel.origin.Access;
import dev.oriel.origin.Pipeline;
import dev.oriel.wire.Fault;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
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
  private final Runnable flush;

  /** Kept from the last wait, so that one thread's waits allocate nothing. */
  private @Nullable Wait spare;

  SignalCalls(WindowState window, Operations operations) {
    this.window = window;
    this.engine = window.engine;
    this.operations = operations;
    this.flush = engine.links::flush;
  }

  void put(int rank, long displacement, MemorySegment source, long counter) {
    if (operations.checkTarget(rank, counter)) {
      // A counter that is out of range must not let the data through.
      window.access(rank).offset(counter, 0, Long.BYTES);
    }
    operations.put(rank, displacement, source, false);
    try {
      signal(rank, counter);
    } catch (RmaException e) {
      throw TimeLimit.inDoubt(e, "the put is still under way, and no signal follows it");
    }
  }

  void signal(int rank, long counter) {
    if (!operations.checkTarget(rank, counter)) {
      return;
    }
    Access access = window.access(rank);
    Part part = access.part();
    if (part == null || engine.origin.hasUngranted()) {
      awaitEarlier(access);
    }
    // The counter is updated by a plain store, which must not pass the data.
    VarHandle.releaseFence();
    operations.updateScalar(rank, counter, Element.LONG, Op.SUM, 1, false);
    if (part == null) {
      engine.locked(flush);
    } else if (part.waiterCount().any()) {
      engine.locked(() -> wake(access));
    }
  }

  /**
   * All waiting comes first, so that a call which gives up has not signalled. A large get reads the
   * target's memory until its reply has left, and a dynamic window may refuse a put.
   */
  private void awaitEarlier(Access access) {
    Pipeline pipeline = access.pipeline();
    engine.lock();
    try {
      window.checkLive();
      window.timeLimit.awaitGrants(access);
      window.timeLimit.await(access, window.isDynamic() ? pipeline.flush() : pipeline.flushLocal());
      access.completion().throwFault();
    } finally {
      engine.unlock();
    }
  }

  private void wake(Access access) {
    // Any bytes wake the target, and nudges would pile up without limit behind one that is paused.
    if (access.pipeline().outbox().pending() == 0) {
      access.nudge();
    }
    engine.links.flush();
  }

  long await(int source, long counter, long atLeast) {
    operations.checkTarget(source == ANY_SOURCE ? PROC_NULL : source, counter);
    Access own = window.access(window.team.rank());
    long offset = own.offset(counter, 0, Long.BYTES);
    if ((own.data().address() + offset) % Long.BYTES != 0) {
      // It could be seen half-written.
      throw new RmaException(
          ErrorClass.DISP, "the counter at offset " + offset + " is not aligned to 8 bytes");
    }
    engine.lock();
    Wait wait = spare != null ? spare : new Wait(own);
    spare = null;
    try {
      wait.begin(offset, source, atLeast);
      if (source != PROC_NULL) {
        window.timeLimit.awaitGrants(null);
      }
      window.checkLive();
      wait.read();
      if (source == PROC_NULL || wait.isMet()) {
        engine.links.flush();
      } else {
        await(wait, source == ANY_SOURCE ? Engine.ANYBODY : window.team.worldRank(source));
      }
      return wait.value;
    } finally {
      spare = wait;
      engine.unlock();
    }
  }

  private void await(Wait wait, int worldRank) {
    while (!wait.isMet()) {
      window.timeLimit.await(wait, worldRank, wait);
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
  private final class Wait implements LongPredicate, Supplier<String> {
    private final Access own;
    private long offset;
    private int source;
    private long atLeast;
    private long value;

    Wait(Access own) {
      this.own = own;
    }

    void begin(long offset, int source, long atLeast) {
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
          // A rank tells of its end only over a link.
          engine.links.peer(window.team.worldRank(rank));
          return null;
        }
      }
      return fault != null || window.size == 1
          ? fault
          : new Fault(ErrorClass.PROC_FAILED, "all other ranks have freed or closed the window");
    }

    /** Says what is awaited. */
    @Override
    public String get() {
      return "a signal from %s: the counter at offset %d is %d, not yet %d"
          .formatted(source == ANY_SOURCE ? "any rank" : "rank " + source, offset, value, atLeast);
    }
  }
}
