package dev.oriel.sync;

import static dev.oriel.Communicator.PROC_NULL;
import static dev.oriel.Messages.ANY_SOURCE;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.epoch.Access;
import dev.oriel.memory.Part;
import dev.oriel.progress.Engine;
import dev.oriel.window.WindowOrigin;
import dev.oriel.window.WindowState;
import dev.oriel.wire.Condition;
import dev.oriel.wire.Fault;
import org.jspecify.annotations.Nullable;

/** The wait for a signal, whose arrival makes its target test the threads that wait. */
public final class SignalWaits {
  private final Engine engine;
  private final WindowState state;
  private final WindowOrigin window;

  /** Kept from the last wait, so that one thread's waits allocate nothing. */
  private @Nullable Wait spare;

  public SignalWaits(Engine engine, WindowState state) {
    this.engine = engine;
    this.state = state;
    this.window = state.origin;
  }

  public long await(int source, long counter, long atLeast) {
    window.checkTarget(source == ANY_SOURCE ? PROC_NULL : source, counter);
    Access own = window.access(window.self);
    long offset = own.offset(counter, 0, Long.BYTES);
    Part part = own.part();
    if (((part == null ? 0 : part.data().address()) + offset) % Long.BYTES != 0) {
      // It could be seen half-written.
      throw new RmaException(
          ErrorClass.DISP, "the counter at offset " + offset + " is not aligned to 8 bytes");
    }
    engine.lock();
    Wait wait = spare != null ? spare : new Wait();
    spare = null;
    try {
      wait.offset = offset;
      wait.source = source;
      wait.atLeast = atLeast;
      if (source != PROC_NULL) {
        window.timeLimit.awaitGrants(null);
      }
      window.checkLive();
      if (wait.read() || source == PROC_NULL) {
        window.timeLimit.flush();
      } else {
        await(wait);
      }
      return wait.value;
    } finally {
      spare = wait;
      engine.unlock();
    }
  }

  private void await(Wait wait) {
    while (wait.value < wait.atLeast) {
      window.timeLimit.await(wait, 0);
      window.checkLive();
      if (wait.value < wait.atLeast) {
        // In this order, since the source may signal in place and then go.
        Fault hopeless = wait.hopeless();
        Fault.throwIfAny(wait.read() ? null : hopeless);
      }
    }
  }

  /** One thread's wait. Others test it too, so the test never throws. */
  private final class Wait implements Condition {
    long offset;
    int source;
    long atLeast;
    long value;

    @Override
    public boolean isMet(long ticket) {
      try {
        return !window.isLive() || value >= atLeast || read() || hopeless() != null;
      } catch (RmaException | IllegalStateException _) {
        return true; // The waiter reads again, and gets the exception itself.
      }
    }

    /** Reads the counter, and returns whether it is high enough. */
    boolean read() {
      value = state.exposure.readCounter(offset);
      return value >= atLeast;
    }

    @Nullable Fault hopeless() {
      return source == ANY_SOURCE
          ? state.channel.absenceOfAny(0, "all other ranks have freed or closed the window")
          : state.channel.absence(source);
    }

    @Override
    public int awaitedPeer(long ticket) {
      return source == ANY_SOURCE ? ANYBODY : state.team.worldRank(source);
    }

    @Override
    public String describe(long ticket) {
      return "a signal from %s: the counter at offset %d is %d, not yet %d"
          .formatted(source == ANY_SOURCE ? "any rank" : "rank " + source, offset, value, atLeast);
    }
  }
}
