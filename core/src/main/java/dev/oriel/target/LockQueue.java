package dev.oriel.target;

import dev.oriel.ErrorClass;
import dev.oriel.memory.LockWord;
import dev.oriel.wire.Fault;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.Set;

/**
 * Grants one part's lock to those who ask by message, first come first served (L1). It refuses them
 * while the part is poisoned.
 */
final class LockQueue {

  static final String CUT_SHORT = "a call gave up in the middle of its updates";

  private final LockWord word;
  private final int rank;
  private final Set<OriginSession> waiters = new LinkedHashSet<>(0);

  /** The waiters that poison turns away. Without any, it is no reason to walk a long queue. */
  private int refusable;

  boolean ignoresPoison;

  private int holders;

  /** Why the part is poisoned, if its word says that it is. A local rank leaves no reason. */
  private String poisonCause = CUT_SHORT;

  LockQueue(LockWord word, int rank) {
    this.word = word;
    this.rank = rank;
  }

  Collection<OriginSession> waiters() {
    return waiters;
  }

  void request(OriginSession session) {
    if (refuse(session) || (waiters.isEmpty() && grant(session))) {
      return;
    }
    session.queued();
    waiters.add(session);
    refusable += session.recovers() ? 0 : 1;

    word.setWaiters(true);
    advance();
  }

  void release() {
    if (--holders == 0) {
      word.unlockForAgent();
    }
    advance();
  }

  void withdraw(OriginSession session) {
    if (waiters.remove(session)) {
      refusable -= session.recovers() ? 0 : 1;
      word.setWaiters(!waiters.isEmpty());
      advance();
    }
  }

  /** Marks the data as possibly half-written. This must come before its writer's lock is freed. */
  void poison(String cause) {
    poisonCause = cause;
    word.setPoisoned(true);
  }

  void poison(String writer, Fault failure) {
    poison("%s failed (%s)".formatted(writer, failure.reason()));
  }

  void cure() {
    poisonCause = CUT_SHORT;
    word.setPoisoned(false);
  }

  /** Frees the lock of a local rank that has failed, if it held one. */
  void reclaim(int slot, Fault fault) {

    if (word.blocks(slot, true)) {
      // Only an exclusive holder is in the way of a shared request.
      if (word.blocks(slot, false)) {
        poison("its exclusive holder", fault);
      }
      word.unlock(slot);
    }
    advance();
  }

  /** Answers all that can be answered now. */
  void advance() {
    if (waiters.isEmpty()) {
      return;
    }
    boolean mayRefuse = refusable > 0 && !ignoresPoison && word.isPoisoned();
    boolean blocked = false;
    for (var each = waiters.iterator(); each.hasNext() && (!blocked || mayRefuse); ) {
      OriginSession session = each.next();
      if (refuse(session) || (!blocked && grant(session))) {
        each.remove();
        refusable -= session.recovers() ? 0 : 1;
      } else {
        blocked = true;
      }
    }
    if (waiters.isEmpty()) {
      word.setWaiters(false);
    }
  }

  private boolean grant(OriginSession session) {
    if (!word.tryLockForAgent(session.isExclusive(), session.recovers() || ignoresPoison)) {
      return false;
    }
    if (ignoresPoison) {
      // A local rank may have set the mark, which sends all of them to this queue.
      cure();
    }
    holders++;
    session.granted();
    return true;
  }

  private boolean refuse(OriginSession session) {
    Fault fault = word.isPoisoned() && !session.recovers() && !ignoresPoison ? poisoned() : null;
    if (fault != null) {
      session.refuseLock(fault);
    }
    return fault != null;
  }

  private Fault poisoned() {
    return new Fault(
        ErrorClass.LOCK_POISONED,
        "rank %d's part is poisoned, because %s; repair it under lockForRecovery"
            .formatted(rank, poisonCause));
  }
}
