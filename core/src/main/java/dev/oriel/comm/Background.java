package dev.oriel.comm;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.Status;
import dev.oriel.collective.Collective;
import dev.oriel.plan.CollectiveCall;
import dev.oriel.progress.Engine;
import dev.oriel.request.Work;
import dev.oriel.request.Workers;
import dev.oriel.wire.Condition;
import dev.oriel.wire.Fault;
import dev.oriel.wire.Task;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/**
 * One communicator's nonblocking collective calls. Whichever thread moves a message of the oldest
 * takes that call further, which is the agent while the program computes. A step that must not run
 * under the engine lock gets a worker thread. As a condition, this is met when no call is left.
 */
final class Background implements Task, Condition {
  private final Engine engine;
  private final Workers workers;
  private final Channel channel;
  private final CollectiveSequence sequence;
  private final CollectiveCalls calls;
  private final ArrayDeque<Pending> queue = new ArrayDeque<>(0);
  private final Runnable wake = this::wake;

  private boolean scheduled;
  private boolean computing;
  private volatile @Nullable Thread worker;
  private @Nullable Runnable onIdle;

  Background(
      Engine engine,
      Workers workers,
      Channel channel,
      CollectiveSequence sequence,
      CollectiveCalls calls) {
    this.engine = engine;
    this.workers = workers;
    this.channel = channel;
    this.sequence = sequence;
    this.calls = calls;
    sequence.background = this;
    channel.onFailure = wake;
  }

  /** The caller does not hold the lock. */
  Work.Message start(CollectiveCall call) {
    var pending = new Pending(call);
    engine.lock();
    try {
      sequence.admit(false);
      Fault.throwIfAny(channel.failure());
      queue.add(pending);
      wake();
      channel.links.flush();
      return pending;
    } finally {
      engine.unlock();
    }
  }

  void whenIdle(Runnable action) {
    if (queue.isEmpty()) {
      action.run();
    } else {
      onIdle = action;
    }
  }

  boolean isWorker() {
    return computing && Thread.currentThread().equals(worker);
  }

  /** Has the oldest call looked at, once the current event has been handled. */
  void wake() {
    if (!scheduled && !queue.isEmpty()) {
      scheduled = true;
      channel.links.schedule(this);
    }
  }

  @Override
  public boolean run() {
    scheduled = false;
    long before = sequence.steps.progress;
    while (!computing && !queue.isEmpty() && advance(queue.getFirst())) {
      queue.removeFirst().end();
      engine.changed();
    }
    if (queue.isEmpty() && onIdle != null) {
      onIdle.run();
      onIdle = null;
    }
    return sequence.steps.progress != before;
  }

  /** Returns whether the call is over. */
  private boolean advance(Pending pending) {
    if (pending.stored) {
      return true;
    }
    try {
      if (!pending.begun) {
        pending.begun = true;
        sequence.begin(pending.call, wake);
      }
      engine.checkRunning();
      Fault.throwIfAny(channel.messenger.isShut() ? Fault.CLOSED : null);
      if (pending.failure != null) {
        throw pending.failure;
      } else if (sequence.steps.advance()) {
        sequence.end();
        if (pending.confined || pending.call.isQuickToStore()) {
          return true;
        }
        delegate(pending, pending.call::store, () -> pending.stored = true);
      } else if (sequence.steps.mustCompute()) {
        delegate(pending, sequence.steps::compute, sequence.steps::computed);
      } else {
        // Only a link shows that a rank has left.
        channel.links.peer(sequence.awaitedPeer(0));
        sequence.checkStep();
      }
      return false;
    } catch (RuntimeException | OutOfMemoryError e) {
      pending.failure = asFailure(e);
      sequence.abandon(pending.failure);
      return true;
    }
  }

  /** Has a worker take a step. Until it has, nothing ends the call, whose buffers it may write. */
  private void delegate(Pending pending, Runnable step, Runnable afterwards) {
    workers.start(
        () -> {
          worker = Thread.currentThread();
          step.run();
        },
        thrown -> {
          worker = null;
          computing = false;
          pending.failure = thrown == null ? null : asFailure(thrown);
          afterwards.run();
          run();
          channel.links.flush();
        });
    computing = true;
  }

  private static RuntimeException asFailure(Throwable e) {
    return e instanceof RmaException || e instanceof IllegalStateException
        ? (RuntimeException) e
        : new RmaException(ErrorClass.OTHER, "a step of the call threw " + e, e);
  }

  @Override
  public boolean isMet(long ticket) {
    return queue.isEmpty();
  }

  @Override
  public String describe(long ticket) {
    return queue.isEmpty() ? "earlier collective calls" : queue.getFirst().describe(0);
  }

  private final class Pending implements Work.Message {
    final CollectiveCall call;
    final long signature;
    final boolean confined;
    boolean begun;
    boolean stored;
    boolean over;
    boolean kept;
    @Nullable RuntimeException failure;
    @Nullable Runnable listener;

    Pending(CollectiveCall call) {
      this.call = call;
      signature = call.signature;
      confined = call.isConfined();
    }

    /** Only a result that is still in its stand-in keeps the call until it is reported. */
    void end() {
      over = true;
      kept = failure == null && !stored && call.hasStandIn();
      if (!kept) {
        calls.recycle(call);
      }
      if (listener != null) {
        listener.run();
      }
    }

    @Override
    public boolean isMet(long ticket) {
      return over;
    }

    @Override
    public @Nullable Status finish() {
      if (failure != null) {
        throw failure;
      } else if (kept) {
        try {
          if (call.isQuickToStore()) {
            call.store();
          } else {
            // The buffer is confined, so no future and no other thread has a use for the request.
            engine.unlocked(call::store);
          }
        } finally {
          calls.recycle(call);
        }
      }
      return null;
    }

    @Override
    public void onProgress(Runnable newListener) {
      listener = newListener;
    }

    /** The rank has stopped or left, which fails every call. */
    @Override
    public void abandon() {
      run();
    }

    @Override
    public boolean isConfined() {
      return confined;
    }

    @Override
    public String describe(long ticket) {
      return "the other ranks in a nonblocking " + Collective.describe(signature);
    }
  }
}
