package dev.oriel.memory;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.VarHandle;

/**
 * The 64 bits through which every locker of a part must pass, by whatever transport.
 *
 * <p>A rank that maps the part takes the lock with one CAS, and is recorded by the bit of its slot.
 * The owner's agent takes it for everybody else, and keeps the queue. While the agent has waiters
 * the word says so, which sends newcomers to the queue too.
 */
public record LockWord(MemorySegment word) {
  /** How many local ranks have a bit. The others lock by message. */
  public static final int SLOTS = 56;

  private static final long HOLDERS = (1L << SLOTS) - 1;
  private static final long AGENT = 1L << 56;
  private static final long EXCLUSIVE = 1L << 57;
  private static final long WAITERS = 1L << 58;
  private static final long POISONED = 1L << 59;

  /** A holder on this host is usually done sooner than a message could reach the queue. */
  private static final int SPINS = 32;

  private static final VarHandle WORD = ValueLayout.JAVA_LONG.varHandle();

  /** Takes the lock for a local rank, unless others wait for it. */
  public boolean tryLock(int slot, boolean exclusive) {
    long bit = 1L << slot;
    if (exclusive) {
      return swap(0, bit | EXCLUSIVE);
    }
    return trySet(bit, bit | EXCLUSIVE | POISONED | WAITERS);
  }

  /** As {@link #tryLock}, for a moment. */
  public boolean tryLockSoon(int slot, boolean exclusive) {
    for (int i = 0; !tryLock(slot, exclusive); i++) {
      if (i == SPINS || hasWaiters()) {
        return false;
      }
      for (int pause = 0; pause < 4; pause++) {
        Thread.onSpinWait();
      }
    }
    return true;
  }

  /** Releases a local rank's lock if it has one, and returns whether the agent must be told. */
  public boolean unlock(int slot) {
    long bit = 1L << slot;
    for (long seen = get(); (seen & bit) != 0; seen = get()) {
      if (swap(seen, seen & ~(bit | EXCLUSIVE))) {
        return (seen & WAITERS) != 0;
      }
    }
    return false;
  }

  /** Takes the lock for the agent, which may take a shared one again and again. */
  public boolean tryLockForAgent(boolean exclusive, boolean evenIfPoisoned) {
    long poison = evenIfPoisoned ? 0 : POISONED;
    return exclusive
        ? trySet(AGENT | EXCLUSIVE, HOLDERS | AGENT | poison)
        : trySet(AGENT, EXCLUSIVE | poison);
  }

  /** Releases the lock after the agent's last holder has. */
  public void unlockForAgent() {
    clear(AGENT | EXCLUSIVE);
  }

  /** The agent tries again after it sets this, or it could miss a release that came just before. */
  public void setWaiters(boolean waiters) {
    set(WAITERS, waiters);
  }

  public boolean hasWaiters() {
    return (get() & WAITERS) != 0;
  }

  public boolean isPoisoned() {
    return (get() & POISONED) != 0;
  }

  public void setPoisoned(boolean poisoned) {
    set(POISONED, poisoned);
  }

  /** Returns whether the rank in a slot holds the lock against a request of this kind. */
  public boolean blocks(int slot, boolean exclusiveRequest) {
    long seen = get();
    return slot < SLOTS
        && (seen >>> slot & 1) != 0
        && (exclusiveRequest || (seen & EXCLUSIVE) != 0);
  }

  /** The local ranks that hold the lock at one instant, as a bit for each slot. */
  public record Holders(long slots, boolean exclusive) {}

  public Holders holders() {
    long seen = get();
    return new Holders(seen & HOLDERS, (seen & EXCLUSIVE) != 0);
  }

  private void set(long flag, boolean on) {
    if (on) {
      trySet(flag, 0);
    } else {
      clear(flag);
    }
  }

  private boolean trySet(long bits, long unless) {
    while (true) {
      long seen = get();
      if ((seen & unless) != 0) {
        return false;
      } else if (swap(seen, seen | bits)) {
        return true;
      }
    }
  }

  private void clear(long bits) {
    long seen = get();
    while ((seen & bits) != 0 && !swap(seen, seen & ~bits)) {
      seen = get();
    }
  }

  private long get() {
    assert Interleavings.point();
    return (long) WORD.getVolatile(word, 0L);
  }

  private boolean swap(long expected, long value) {
    assert Interleavings.point();
    return WORD.compareAndSet(word, 0L, expected, value);
  }
}
