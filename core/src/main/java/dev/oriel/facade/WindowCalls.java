package dev.oriel.facade;

import dev.oriel.Assertion;
import dev.oriel.Epoch;
import dev.oriel.Group;
import dev.oriel.Signals;
import dev.oriel.Synchronization;
import dev.oriel.access.DataCalls;
import dev.oriel.access.HandleGroup;
import dev.oriel.support.Checks;
import dev.oriel.sync.ActiveCalls;
import dev.oriel.sync.SignalWaits;
import dev.oriel.window.WindowState;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;

/**
 * The entry points of the hot calls that only a member of a window has: active epochs and signals.
 */
abstract class WindowCalls extends DataCalls implements Synchronization, Signals {
  final WindowState state;
  private final ActiveCalls active;
  private final SignalWaits signals;

  WindowCalls(HandleGroup.Parts parts, WindowState state) {
    super(parts.engine(), parts.futures(), state.origin, parts.operations().apply(state.origin));
    this.state = state;
    active = new ActiveCalls(engine, state, this);
    signals = new SignalWaits(engine, state);
  }

  @Override
  public void sync() {
    try {
      origin.checkLive();
      VarHandle.fullFence();
    } catch (RuntimeException e) {
      throw failure("sync", e);
    }
  }

  @Override
  public final void fence() {
    fence(Checks.NO_ASSERTIONS);
  }

  @Override
  public void fence(Assertion... assertions) {
    try {
      active.fence(assertions);
    } catch (RuntimeException e) {
      throw failure("fence", e);
    }
  }

  @Override
  public final void post(Group origins) {
    post(origins, Checks.NO_ASSERTIONS);
  }

  @Override
  public final void post(Group origins, Assertion... assertions) {
    try {
      active.post(origins, assertions);
    } catch (RuntimeException e) {
      throw failure("post", e);
    }
  }

  @Override
  public final Epoch start(Group targets) {
    return start(targets, Checks.NO_ASSERTIONS);
  }

  @Override
  public Epoch start(Group targets, Assertion... assertions) {
    try {
      return active.start(targets, assertions);
    } catch (RuntimeException e) {
      throw failure("start", e);
    }
  }

  @Override
  public void complete() {
    try {
      active.complete();
    } catch (RuntimeException e) {
      throw failure("complete", e);
    }
  }

  @Override
  public void await() {
    endPost("await", true);
  }

  @Override
  public boolean test() {
    return endPost("test", false);
  }

  @Override
  public final void putWithSignal(int rank, long displacement, MemorySegment source, long counter) {
    try {
      operations.putWithSignal(rank, displacement, source, counter);
    } catch (RuntimeException e) {
      throw failure("putWithSignal", e);
    }
  }

  @Override
  public final void signal(int rank, long counter) {
    try {
      operations.signal(rank, counter);
    } catch (RuntimeException e) {
      throw failure("signal", e);
    }
  }

  @Override
  public long awaitSignal(int source, long counter, long atLeast) {
    try {
      return signals.await(source, counter, atLeast);
    } catch (RuntimeException e) {
      throw failure("awaitSignal", e);
    }
  }

  private boolean endPost(String call, boolean waits) {
    try {
      return active.endPost(waits);
    } catch (RuntimeException e) {
      throw failure(call, e);
    }
  }
}
