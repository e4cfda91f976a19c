package dev.oriel.sync;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.epoch.Access;
import dev.oriel.jit.Outlined;
import dev.oriel.origin.Pipeline;
import dev.oriel.progress.TimeLimit;
import dev.oriel.wire.Fault;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * A wait for several targets at once. All requests go out before the first wait, and the targets
 * are fixed then, so that it never waits for other threads' later operations (N3).
 */
@Outlined
public final class Completions {
  private static final class Awaited {
    Access access;
    long ticket;
    long lockTicket;

    Awaited(Access access) {
      this.access = access;
    }
  }

  static final String ENDED = "the epoch has ended, and its operations may have taken effect";

  private static final Completions NONE = new Completions();

  /** The first {@link #count} are in use, and the others are left from an earlier wait. */
  private final ArrayList<Awaited> awaited = new ArrayList<>();

  private int count;

  public static Completions of(Access access, long ticket, long lockTicket) {
    return new Completions().add(access, ticket, lockTicket);
  }

  /** Asks each access's pipeline for a ticket. */
  public static Completions of(List<Access> accesses, ToLongFunction<Pipeline> ticket) {
    return NONE.with(accesses, ticket);
  }

  /** As {@link #of}, but takes the place of this wait, which is over, and so allocates nothing. */
  void reuse(List<Access> accesses, ToLongFunction<Pipeline> ticket) {
    count = 0;
    with(accesses, ticket);
  }

  @SuppressWarnings("ReferenceEquality") // NONE stays empty.
  private Completions with(List<Access> accesses, ToLongFunction<Pipeline> ticket) {
    Completions all = this;
    for (int i = 0; i < accesses.size(); i++) {
      Access access = accesses.get(i);
      long next = ticket.applyAsLong(access.pipeline());
      if (!access.completion().hasPassed(next) || (access.part() == null && isUnsettled(access))) {
        all = (all == NONE ? new Completions() : all).add(access, next, access.lockTicket());
      }
    }
    return all;
  }

  private Completions add(Access access, long ticket, long lockTicket) {
    if (count == awaited.size()) {
      awaited.add(new Awaited(access));
    }
    Awaited one = awaited.get(count++);
    one.access = access;
    one.ticket = ticket;
    one.lockTicket = lockTicket;
    return this;
  }

  /** Returns whether an access whose ticket has passed may have more to send or report. */
  private static boolean isUnsettled(Access access) {
    return !access.pipeline().isDrained()
        || access.isQueued()
        || access.completion().peekFault() != null;
  }

  public void await(TimeLimit timeLimit) {
    timeLimit.flush();
    for (int i = 0; i < count; i++) {
      timeLimit.await(awaited.get(i).access, awaited.get(i).ticket);
    }
  }

  /**
   * Waits for an epoch that has ended, even through an interrupt: its operations cannot be
   * withdrawn. If the wait fails, nothing of that epoch touches the caller's buffers again.
   */
  void finish(TimeLimit timeLimit) {
    try {
      await(timeLimit);
    } catch (RmaException first) {
      // What is left then needs no call by another rank.
      awaited.subList(0, count).forEach(one -> one.access.cancelLock(one.lockTicket));
      try {
        if (first.errorClass() != ErrorClass.INTERRUPTED) {
          throw first;
        }
        TimeLimit.despiteInterrupts(() -> await(timeLimit));
      } catch (RmaException e) {
        giveUp(timeLimit);
        throw TimeLimit.inDoubt(e, ENDED);
      }
    }
  }

  void giveUp(TimeLimit timeLimit) {
    awaited.subList(0, count).forEach(one -> one.access.pipeline().disown(one.ticket));
    timeLimit.flush();
  }

  /**
   * Waits for the tickets, and until nothing is in a backlog, where a later message would overtake
   * it. If there is nothing to wait for, the batches stay to leave with that message.
   */
  public void awaitOperations(TimeLimit timeLimit) {
    for (int i = 0; i < count; i++) {
      Access access = awaited.get(i).access;
      if (!access.isMet(awaited.get(i).ticket)) {
        timeLimit.await(access, awaited.get(i).ticket);
      }
      if (!access.pipeline().isDrained()) {
        timeLimit.await(
            access.worldRank(),
            access.pipeline()::isDrained,
            () -> "room on the link to rank " + access.rank());
      }
    }
  }

  /** Returns the first failure of an operation, and clears them all. */
  @Nullable Fault takeFault() {
    Fault first = null;
    for (int i = 0; i < count; i++) {
      Fault fault = awaited.get(i).access.completion().takeFault();
      first = first != null ? first : fault;
    }
    return first;
  }
}
