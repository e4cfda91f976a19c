package dev.oriel.memory;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.SplittableRandom;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.LongAdder;
import org.junit.jupiter.api.Test;

/** Real threads on one word: local ranks that use their slots, against an agent with a queue. */
class LockWordStressTest {
  private static final int LOCAL_RANKS = 3;
  private static final int WRITER = 1 << 16;

  private final MemorySegment memory = Arena.ofAuto().allocate(8, 8);
  private final LockWord word = new LockWord(memory);
  private final AtomicInteger inside = new AtomicInteger();
  private final Semaphore nudges = new Semaphore(0);
  private final LongAdder writes = new LongAdder();
  private volatile boolean agentDone;

  /** Guarded by the lock word alone. */
  private long counter;

  @Test
  void holdersExcludeEachOtherAndTheAgentMissesNoRelease() throws Exception {
    long seed = Long.getLong("oriel.seed", 1);
    System.out.println("oriel.seed=" + seed);
    var threads = Executors.newThreadPerTaskExecutor(Thread.ofPlatform().daemon().factory());
    try {
      var tasks = new ArrayList<Future<?>>();
      tasks.add(threads.submit(() -> agent(new SplittableRandom(seed))));
      for (int rank = 0; rank < LOCAL_RANKS; rank++) {
        int slot = LockWord.SLOTS - 1 - 20 * rank;
        tasks.add(threads.submit(() -> local(slot, new SplittableRandom(seed + slot))));
      }
      for (Future<?> task : tasks) {
        task.get();
      }
    } finally {
      agentDone = true;
      threads.shutdownNow();
    }
    assertThat(counter).isEqualTo(writes.sum());
    assertThat(memory.mismatch(MemorySegment.ofArray(new long[1]))).isEqualTo(-1);
  }

  @SuppressWarnings("ThreadPriorityCheck")
  private void local(int slot, SplittableRandom random) {
    for (int held = 0; held < 300_000 || !agentDone; ) {
      boolean exclusive = random.nextBoolean();
      if (word.tryLock(slot, exclusive)) {
        hold(exclusive);
        held++;
        if (word.unlock(slot)) {
          nudges.release();
        }
      } else {
        Thread.yield();
      }
    }
  }

  /** Sleeps until it is nudged, so a release that it missed would hang the test. */
  private Void agent(SplittableRandom random) throws InterruptedException {
    try {
      for (int i = 0; i < 100_000; i++) {
        boolean exclusive = random.nextBoolean();
        if (!word.tryLockForAgent(exclusive, false)) {
          nudges.drainPermits();
          word.setWaiters(true);
          while (!word.tryLockForAgent(exclusive, false)) {
            nudges.acquire();
          }
          word.setWaiters(false);
        }
        hold(exclusive);
        word.unlockForAgent();
      }
      return null;
    } finally {
      agentDone = true;
    }
  }

  private void hold(boolean exclusive) {
    int others = inside.getAndAdd(exclusive ? WRITER : 1);
    if (exclusive) {
      counter++;
      writes.increment();
    }
    inside.getAndAdd(exclusive ? -WRITER : -1);
    if (exclusive ? others != 0 : others >= WRITER) {
      throw new AssertionError("the lock was shared with a writer: " + Integer.toHexString(others));
    }
  }
}
