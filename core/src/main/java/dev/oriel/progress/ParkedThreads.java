package dev.oriel.progress;

import dev.oriel.wire.Condition;
import java.util.ArrayList;

/** The threads that sleep in a wait. Whoever changes something tests their conditions. */
final class ParkedThreads {
  /** What a thread does for the links while it sleeps. */
  enum Role {
    /** It is ready to poll again if traffic comes. */
    IDLE,
    /** It sleeps because others poll, and must go on for them once they stop. */
    STANDBY,
    /** It sleeps on the links, and must look at them again after anybody else has. */
    SELECTOR,
    /** It never polls. */
    WATCHER
  }

  static final class Parked {
    final Role role;
    final Runnable waker;
    Condition condition = NOTHING;
    long ticket;
    private boolean woken;

    Parked(Role role, Runnable waker) {
      this.role = role;
      this.waker = waker;
    }

    Parked awaiting(Condition newCondition, long newTicket) {
      condition = newCondition;
      ticket = newTicket;
      woken = false;
      return this;
    }

    private void wake() {
      if (!woken) {
        woken = true;
        waker.run();
      }
    }
  }

  private static final Condition NOTHING = _ -> true;

  private final ArrayList<Parked> parked = new ArrayList<>();
  private int standbys;

  void add(Parked thread) {
    parked.add(thread);
    standbys += thread.role == Role.STANDBY ? 1 : 0;
  }

  void remove(Parked thread) {
    parked.remove(thread);
    // The selector's entry is used again, and its condition may hold the program's buffers.
    thread.condition = NOTHING;
    standbys -= thread.role == Role.STANDBY ? 1 : 0;
  }

  boolean isEmpty() {
    return parked.isEmpty();
  }

  boolean anyOnStandby() {
    return standbys > 0;
  }

  void wakeReady(boolean all) {
    for (int i = 0; i < parked.size(); i++) {
      Parked thread = parked.get(i);
      if (!thread.woken
          && (all || thread.role == Role.SELECTOR || thread.condition.isMet(thread.ticket))) {
        thread.wake();
      }
    }
  }

  /** Wakes the first thread on standby, or the first of all that can poll. */
  void wakePoller(boolean idleToo) {
    for (int i = 0; i < parked.size(); i++) {
      Parked thread = parked.get(i);
      if (thread.role == Role.STANDBY || (idleToo && thread.role == Role.IDLE)) {
        thread.wake();
        return;
      }
    }
  }
}
