package dev.oriel.collective;

import dev.oriel.memory.Doorbells;
import dev.oriel.message.Receive;
import dev.oriel.message.Send;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * One rank's steps in one collective call. An algorithm writes them down, and the blocking and the
 * nonblocking form of the call carry them out. A schedule is cleared and written again for each
 * call, and allocates only to grow.
 *
 * <p>An <em>address</em> is {@link #SOURCE}, {@link #RESULT} or {@link #SCRATCH}, plus an offset.
 */
public final class Schedule {
  public static final long SOURCE = 0;
  public static final long RESULT = 1L << 60;
  public static final long SCRATCH = 2L << 60;

  private static final int ALIGNMENT = 64;

  /** What a step does. */
  public enum Action {
    SEND,
    RECEIVE,
    /** Waits for all the sends and receives before it, which ends a <em>round</em>. */
    WAIT,
    COPY,
    /** Combines the items at {@code at} with those of higher ranks, which it may destroy. */
    APPEND,
    /** Combines the items at {@code at} with those of lower ranks. */
    PREPEND,
    /** Gives every NaN the same bits, since the processor may pick either operand's. */
    UNIFY
  }

  /** One step, and what it waits for once it has been started. */
  public static final class Step {
    public Action action = Action.WAIT;
    public int rank;
    public long at;
    public long from;
    public long length;

    public final Receive receive = new Receive();
    public @Nullable Send send;
    public @Nullable Doorbells doorbells;
  }

  final int rank;
  final int size;

  /** For an algorithm's own use. */
  final Blocks blocks = new Blocks();

  private Step[] steps = {};
  private int count;
  private long scratchBytes;

  public Schedule(int rank, int size) {
    this.rank = rank;
    this.size = size;
  }

  public static long offset(long address) {
    return address & (RESULT - 1);
  }

  public void clear() {
    count = 0;
    scratchBytes = 0;
  }

  public int count() {
    return count;
  }

  public Step step(int index) {
    return steps[index];
  }

  /** Returns the address of so much scratch. */
  public long reserve(long bytes) {
    long address = SCRATCH + scratchBytes;
    scratchBytes += (bytes + ALIGNMENT - 1) & -ALIGNMENT;
    return address;
  }

  public long scratchBytes() {
    return scratchBytes;
  }

  /** Returns the rank that lies so far ahead of this one, or behind it, round the circle. */
  int ahead(int distance) {
    int other = rank + distance;
    return other >= size ? other - size : other < 0 ? other + size : other;
  }

  void send(int to, long at, long length) {
    add(Action.SEND, to, at, 0, length);
  }

  void receive(int from, long at, long length) {
    add(Action.RECEIVE, from, at, 0, length);
  }

  /** Sends or receives blocks that follow one another: in two messages if they pass the last. */
  void transfer(Action action, int other, Blocks all, int first, int number) {
    int before = Math.min(number, size - first);
    add(action, other, all.at(first), 0, all.length(first, before));
    if (before < number) {
      add(action, other, all.at(0), 0, all.length(0, number - before));
    }
  }

  void endRound() {
    if (count > 0 && steps[count - 1].action != Action.WAIT) {
      add(Action.WAIT, 0, 0, 0, 0);
    }
  }

  void copy(long from, long to, long length) {
    if (from != to && length > 0) {
      add(Action.COPY, 0, to, from, length);
    }
  }

  /** Combines two runs of items in rank order, and leaves the outcome in the first. */
  void combine(long into, long from, long length, boolean fromLowerRanks) {
    add(fromLowerRanks ? Action.PREPEND : Action.APPEND, 0, into, from, length);
  }

  void add(Action action, int other, long at, long from, long length) {
    if (count == steps.length) {
      grow();
    }
    Step step = steps[count++];
    step.action = action;
    step.rank = other;
    step.at = at;
    step.from = from;
    step.length = length;
  }

  private void grow() {
    steps = Arrays.copyOf(steps, 2 * count + 4);
    for (int i = count; i < steps.length; i++) {
      steps[i] = new Step();
    }
  }
}
