package dev.oriel.it.global;

import dev.oriel.it.global.Linearizability.Call;
import java.lang.invoke.VarHandle;
import java.nio.LongBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongSupplier;

/**
 * One thread's calls. In a mapped file the record outlives a process that is killed, and on Linux
 * all processes read the same clock.
 */
final class Recorder {
  static final int LONGS_PER_CALL = 7;

  private final LongBuffer log;
  private int next;

  Recorder(LongBuffer log) {
    this.log = log;
  }

  Recorder(int calls) {
    this(LongBuffer.allocate(calls * LONGS_PER_CALL));
  }

  /** Returns whether a few more calls fit. */
  boolean hasRoom() {
    return next + 4 * LONGS_PER_CALL <= log.capacity();
  }

  /** A call that throws stays unfinished. */
  long record(int kind, long key, long first, long second, LongSupplier call) {
    int at = next;
    next += LONGS_PER_CALL;
    log.put(at + 1, new long[] {Linearizability.UNFINISHED, kind, key, first, second});
    VarHandle.fullFence();
    log.put(at, System.nanoTime());
    VarHandle.fullFence();
    long result = call.getAsLong();
    log.put(at + 6, result);
    VarHandle.fullFence();
    log.put(at + 1, System.nanoTime());
    return result;
  }

  List<Call> calls() {
    var calls = new ArrayList<Call>();
    var row = new long[LONGS_PER_CALL];
    for (int at = 0; at + row.length <= log.capacity() && log.get(at) != 0; at += row.length) {
      log.get(at, row);
      calls.add(new Call(row[0], row[1], (int) row[2], row[3], row[4], row[5], row[6]));
    }
    return calls;
  }
}
