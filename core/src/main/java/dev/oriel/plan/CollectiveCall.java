package dev.oriel.plan;

import dev.oriel.Datatype;
import dev.oriel.Operator;
import dev.oriel.Shares;
import dev.oriel.collective.Collective;
import dev.oriel.collective.Schedule;
import dev.oriel.collective.Schedule.Action;
import dev.oriel.collective.Schedule.Step;
import dev.oriel.layout.Copies;
import dev.oriel.memory.Numbers;
import dev.oriel.support.Checks;
import dev.oriel.wire.Team;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * One collective call at this rank: its arguments, its schedule, and the memory that the schedule's
 * addresses stand for. One thread has it at a time, and a later call may use it again.
 */
public final class CollectiveCall {
  /** A longer copy or sum would keep the engine lock from the agent for too long. */
  public static final long MAX_LOCKED_BYTES = 1 << 20;

  private static final long MAX_KEPT_SCRATCH_BYTES = 1 << 10;

  public final Schedule schedule;
  final Operand source;
  final Operand result;

  public Collective kind = Collective.BARRIER;
  int root;
  @Nullable Datatype type;
  @Nullable Operator operator;
  Combiner combiner = Combiner.NONE;

  /** What the ranks must agree on: see {@link Collective}. */
  public long signature;

  public long size;

  /** Whether the result holds some of the input. */
  boolean inPlace;

  private ScratchBuffer scratch = ScratchBuffer.NONE;

  public CollectiveCall(Team team) {
    schedule = new Schedule(team.rank(), team.size());
    source = new Operand(schedule, false);
    result = new Operand(schedule, true);
  }

  public CollectiveCall root(int rank) {
    root = rank;
    return this;
  }

  public CollectiveCall buffers(@Nullable Object from, @Nullable Object to) {
    source.given = from;
    result.given = to;
    return this;
  }

  public CollectiveCall shares(@Nullable Shares ofSource, @Nullable Shares ofResult) {
    source.shares = ofSource;
    result.shares = ofResult;
    return this;
  }

  public CollectiveCall by(@Nullable Datatype newType, @Nullable Operator newOperator) {
    type = newType;
    operator = newOperator;
    return this;
  }

  /** Gets the scratch that the schedule needs, and fills the stand-ins. */
  void load() {
    if (schedule.scratchBytes() > scratch.memory().byteSize()) {
      dropScratch();
      scratch = ScratchBuffer.of(schedule.scratchBytes());
    }
    source.load(scratch.memory());
    if (inPlace) {
      result.load(scratch.memory());
    }
  }

  /** Hands over the result of a call that has succeeded. */
  public void store() {
    result.store(scratch.memory());
  }

  /** Returns whether {@link #store} has anything to do. */
  public boolean hasStandIn() {
    return result.staged != null;
  }

  /** Returns whether {@link #store} may run under the engine lock. */
  public boolean isQuickToStore() {
    return result.staged == null || result.staged.size() <= MAX_LOCKED_BYTES;
  }

  /** Returns whether only the thread that made the call can store its result. */
  public boolean isConfined() {
    return Checks.isConfined(result.memory);
  }

  /** Returns the outcome of a call on one word. */
  public long word() {
    return Numbers.load(scratch.memory(), 0, Long.BYTES);
  }

  /** Gets the scratch of a call whose input and output are its first word. */
  void loadWord(long bits) {
    size = Long.BYTES;
    load();
    Numbers.store(scratch.memory(), 0, Long.BYTES, bits);
  }

  public MemorySegment memoryOf(long address) {
    return address >= Schedule.SCRATCH
        ? scratch.memory()
        : address >= Schedule.RESULT ? result.memory : source.memory;
  }

  /** Returns whether a step without a message may run under the engine lock. */
  public boolean isQuick(Step step) {
    return step.length <= MAX_LOCKED_BYTES
        && (step.action == Action.COPY || step.action == Action.UNIFY || !combiner.isOwn());
  }

  /** Carries out a step without a message. */
  public void compute(Step step) {
    MemorySegment to = memoryOf(step.at);
    long into = Schedule.offset(step.at);
    MemorySegment from = memoryOf(step.from);
    long at = Schedule.offset(step.from);
    if (step.action == Action.COPY) {
      Copies.copy(from, at, to, into, step.length);
    } else if (step.action == Action.UNIFY) {
      combiner.unify(to, into, step.length);
    } else {
      combiner.apply(to, into, from, at, step.length, step.action == Action.PREPEND);
    }
  }

  /** Lets go of all that is the program's, and makes this ready for another call. */
  public void clear() {
    source.clear();
    result.clear();
    schedule.clear();
    root = 0;
    inPlace = false;
    operator = null;
    combiner = combiner.isOwn() ? Combiner.NONE : combiner;
    if (scratch.memory().byteSize() > MAX_KEPT_SCRATCH_BYTES) {
      dropScratch();
    }
  }

  public void dropScratch() {
    scratch.close();
    scratch = ScratchBuffer.NONE;
  }
}
