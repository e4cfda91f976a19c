package dev.oriel.sync;

import static dev.oriel.Assertion.NO_CHECK;
import static dev.oriel.Assertion.NO_PRECEDE;
import static dev.oriel.Assertion.NO_PUT;
import static dev.oriel.Assertion.NO_STORE;
import static dev.oriel.Assertion.NO_SUCCEED;

import dev.oriel.Assertion;
import dev.oriel.Epoch;
import dev.oriel.ErrorClass;
import dev.oriel.Group;
import dev.oriel.RmaException;
import dev.oriel.Synchronization;
import dev.oriel.collective.Collective;
import dev.oriel.epoch.Access;
import dev.oriel.epoch.Epochs;
import dev.oriel.jit.Outlined;
import dev.oriel.memory.Doorbells;
import dev.oriel.origin.Pipeline;
import dev.oriel.progress.Engine;
import dev.oriel.progress.TimeLimit;
import dev.oriel.support.Checks;
import dev.oriel.target.OriginSession;
import dev.oriel.window.WindowOrigin;
import dev.oriel.window.WindowState;
import dev.oriel.wire.Condition;
import dev.oriel.wire.Fault;
import java.util.Arrays;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/** Fence, and post, start, complete and wait: the epochs in which the target takes part. */
@Outlined
public final class ActiveCalls {
  private static final int FENCE_ACCEPTS = Checks.bits(NO_STORE, NO_PUT, NO_PRECEDE, NO_SUCCEED);
  private static final int POST_ACCEPTS = Checks.bits(NO_CHECK, NO_STORE, NO_PUT);
  private static final int START_ACCEPTS = Checks.bits(NO_CHECK);
  private static final int ENDS_FENCES = Checks.bits(NO_SUCCEED);

  private final WindowState state;
  private final WindowOrigin window;
  private final Engine engine;
  private final TimeLimit timeLimit;
  private final Epochs epochs;
  private final Synchronization calls;

  /** A group, and its members' ranks in the window. */
  @SuppressWarnings("ArrayRecordComponent")
  private record Members(Group group, int[] ranks) {}

  /** Those of the last post and the last start. To repeat them allocates nothing. */
  private Members lastOrigins = new Members(Group.EMPTY, new int[0]);

  private @Nullable Completions lastFence;

  private Members lastTargets = lastOrigins;

  /** The ticket is a target's rank. */
  private final Condition post =
      new Condition() {
        @Override
        public boolean isMet(long target) {
          return hasPosted((int) target) || isAbsent((int) target);
        }

        @Override
        public int awaitedPeer(long target) {
          return state.team.worldRank((int) target);
        }

        @Override
        public String describe(long target) {
          return "a post by ranks " + those(lastTargets.ranks, rank -> !hasPosted(rank));
        }
      };

  /** The ticket's upper half is an exposure epoch's number, and the lower one of its origins. */
  private final Condition complete =
      new Condition() {
        @Override
        public boolean isMet(long ticket) {
          return isDone((int) ticket) || !epochs.isPosted((int) (ticket >> 32));
        }

        @Override
        public int awaitedPeer(long ticket) {
          return state.team.worldRank((int) ticket);
        }

        @Override
        public String describe(long ticket) {
          return "a complete by ranks " + those(lastOrigins.ranks, rank -> !isDone(rank));
        }
      };

  /** An {@link Epoch} ends itself through {@code calls}, which runs the error handler. */
  public ActiveCalls(Engine engine, WindowState state, Synchronization calls) {
    this.engine = engine;
    this.state = state;
    this.window = state.origin;
    this.timeLimit = window.timeLimit;
    this.epochs = window.epochs;
    this.calls = calls;
  }

  public void fence(Assertion[] assertions) {
    window.checkLive();
    boolean opens = (Checks.assertions(assertions, FENCE_ACCEPTS) & ENDS_FENCES) == 0;
    engine.lock();
    try {
      window.check(Epochs::checkFence);
      epochs.beginFence();
      // A rank that leaves the barrier first may operate here before this one has left it.
      state.exposure.setFenced(true);
      Completions completions = completeAndMeet();
      epochs.endFence(opens);
      state.exposure.setFenced(opens);
      lastFence = completions;
      Fault.throwIfAny(completions.takeFault());
    } finally {
      engine.changed();
      engine.unlock();
    }
  }

  private Completions completeAndMeet() {
    Completions completions = lastFence != null ? lastFence : new Completions();
    lastFence = null;
    try {
      // Between two ranks the barrier's message follows the operations on their one link, so its
      // arrival proves them applied (F1). With three, one could overtake them by way of another.
      boolean barrierProves = window.size <= 2 && !window.isUserMemory();
      completions.reuse(epochs.open(), barrierProves ? Pipeline::flushLocal : Pipeline::flush);
      completions.awaitOperations(timeLimit);
      state.sequence.barrier(Collective.FENCE);
      return completions;
    } catch (RmaException e) {
      if (TimeLimit.gaveUp(e)) {
        epochs.abandonFence();
      } else {
        // No fence can succeed again, but locks can.
        epochs.endFence(false);
      }
      throw e;
    }
  }

  public void post(Group group, Assertion[] assertions) {
    window.checkLive();
    Members members = members(group, lastOrigins);
    Checks.assertions(assertions, POST_ACCEPTS);
    engine.lock();
    try {
      window.check(Epochs::checkPost);
      epochs.post();
      lastOrigins = members;

      for (int origin : members.ranks) {
        session(origin).post(window.accessLocked(origin).ring(Doorbells.Kind.POST));
      }
      timeLimit.flush();
    } finally {
      engine.unlock();
    }
  }

  /** Short, so that the JIT inlines it and drops an epoch that the program ignores. */
  public Epoch start(Group group, Assertion[] assertions) {
    long epoch = open(group, assertions);
    return () -> {
      if (engine.get(() -> !window.hasEnded() && epochs.isOpen(epoch))) {
        calls.complete();
      }
    };
  }

  private long open(Group group, Assertion[] assertions) {
    window.checkLive();
    Members targets = members(group, lastTargets);
    Checks.assertions(assertions, START_ACCEPTS);
    engine.lock();
    try {
      window.check(Epochs::checkStart);
      epochs.beginStart();
      lastTargets = targets;
      awaitPosts(targets.ranks);
      return epochs.opened();
    } finally {
      engine.unlock();
    }
  }

  private void awaitPosts(int[] targets) {

    try {
      for (int target : targets) {
        Access access = window.accessLocked(target);
        epochs.addTarget(access);
        timeLimit.await(post, target);
        epochs.checkStillOpening(access);
        Fault.throwIfAny(access.hasPosted() ? null : state.channel.absence(target));
      }
    } catch (RmaException e) {
      epochs.abandon();
      throw e;
    }
  }

  public void complete() {
    engine.lock();
    try {
      window.checkLive();
      epochs.checkComplete();
      // Only a target's own memory can make an operation an error, which this call must report
      // (H5).
      var completions =
          Completions.of(
              epochs.open(), window.isUserMemory() ? Pipeline::flush : Pipeline::flushLocal);
      epochs.complete();
      completions.finish(timeLimit);
      Fault.throwIfAny(completions.takeFault());
    } finally {
      engine.unlock();
    }
  }

  /** Ends the exposure epoch if its origins are done, or once they are, and says whether it did. */
  public boolean endPost(boolean waits) {
    engine.lock();
    try {
      window.checkLive();
      int epoch = epochs.checkPosted();
      if (!waits) {
        timeLimit.poll();
      }
      Fault fault = null;
      for (int origin : lastOrigins.ranks) {
        if (waits) {
          timeLimit.await(complete, (long) epoch << 32 | origin);
        } else if (!isDone(origin)) {
          return false;
        }
        fault = fault != null ? fault : shortfall(origin);
      }
      window.checkLive();
      epochs.endPost(epoch);
      Fault.throwIfAny(fault);
      return true;
    } finally {
      engine.unlock();
    }
  }

  private static String those(int[] ranks, IntPredicate missing) {
    return Arrays.toString(Arrays.stream(ranks).filter(missing).toArray());
  }

  private boolean isDone(int origin) {
    return hasCompleted(origin) || isAbsent(origin);
  }

  /** Returns why not all of an origin's updates are there, once it is done. */
  private @Nullable Fault shortfall(int origin) {
    return hasCompleted(origin) ? session(origin).dropped() : state.channel.absence(origin);
  }

  private OriginSession session(int origin) {
    return state.exposure.session(state.team.worldRank(origin));
  }

  private boolean hasCompleted(int origin) {
    OriginSession session = session(origin);
    while (!session.hasCompleted()
        && window.accessLocked(origin).doorbells().take(Doorbells.Kind.COMPLETE)) {
      session.onComplete();
    }
    return session.hasCompleted();
  }

  private boolean hasPosted(int target) {
    return window.accessLocked(target).hasPosted();
  }

  private boolean isAbsent(int rank) {
    return state.channel.absence(rank) != null;
  }

  @SuppressWarnings("ReferenceEquality")
  private Members members(Group group, Members last) {
    if (last.group == group) {
      return last;
    }

    int[] members = new int[Checks.given(group, ErrorClass.GROUP, "group").size()];
    for (int i = 0; i < members.length; i++) {
      members[i] = state.team.worldGroup().rankOf(group.worldRank(i)).orElse(-1);
      if (members[i] < 0) {
        throw new RmaException(
            ErrorClass.GROUP, "world rank " + group.worldRank(i) + " is not one of the window's");
      }
    }
    return new Members(group, members);
  }
}
