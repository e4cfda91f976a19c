package dev.oriel.target;

import dev.oriel.memory.LockWord;
import java.util.ArrayDeque;

/** Grants one part's lock to those who ask by message, first come first served (L1). */
final class LockQueue {
  private final LockWord word;
  private final ArrayDeque<Visit> waiters = new ArrayDeque<>(0);
  private int holders;
  private int passingWaiters;

  LockQueue(LockWord word) {
    this.word = word;
  }

  void request(Visit visit) {
    if ((waiters.isEmpty() || visit.passes()) && tryGrant(visit)) {
      return;
    }
    waiters.addLast(visit);
    passingWaiters += visit.passes() ? 1 : 0;
    word.setWaiters(true);
    advance();
  }

  void release() {
    if (--holders == 0) {
      word.unlockForAgent();
    }
    advance();
  }

  void withdraw(Visit visit) {
    if (waiters.remove(visit)) {
      passingWaiters -= visit.passes() ? 1 : 0;
      word.setWaiters(!waiters.isEmpty());
      advance();
    }
  }

  /** Grants all that can be granted now. */
  void advance() {
    if (waiters.isEmpty()) {
      return;
    }
    boolean blocked = false;
    for (var each = waiters.iterator(); each.hasNext() && (!blocked || passingWaiters > 0); ) {
      Visit visit = each.next();
      if ((!blocked || visit.passes()) && tryGrant(visit)) {
        each.remove();
        passingWaiters -= visit.passes() ? 1 : 0;
      } else {
        blocked = true;
      }
    }
    if (waiters.isEmpty()) {
      word.setWaiters(false);
    }
  }

  private boolean tryGrant(Visit visit) {
    if (!word.tryLockForAgent(visit.isExclusive())) {
      return false;
    }
    holders++;
    visit.granted();
    return true;
  }
}
