package dev.oriel.cli.trace;

import static java.lang.foreign.ValueLayout.JAVA_CHAR;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.BooleanSupplier;

/**
 * One rank's events, in memory that outlives the rank: a table of those that are open, and a ring
 * of the latest that have ended.
 *
 * <p>The rank may die at any instruction, and may be in the middle of one last change while it is
 * read. So a slot is filled first, and then made to count by a single store.
 */
final class Journal {
  /** An event that has begun, and its place in the table, which is negative if that was full. */
  record Begun(Event event, long start, long thread, String threadName, int place) {}

  /** An event as it is read back. Its error is empty unless it failed. */
  record Entry(Event event, long start, long end, long thread, String threadName, String error) {}

  /** As an entry's end: it had none. */
  static final long UNFINISHED = Long.MIN_VALUE;

  // The header.
  private static final long ENDED = 0;
  private static final long UNLISTED = 8;
  private static final long LAST_SEEN = 16;
  private static final long HEADER_BYTES = 64;

  // A slot. Its kind is one more than the ordinal, and 0 while it is free.
  private static final long START = 0;
  private static final long END = 8;
  private static final long THREAD = 16;
  private static final long DISPLACEMENT = 24;
  private static final long BYTES = 32;
  private static final long RANK = 40;
  private static final long NAME = 44;
  private static final long SUBJECT = 48;
  private static final long THREAD_NAME = 52;
  private static final long ERROR = 56;
  private static final long KIND = 60;
  private static final long SLOT_BYTES = 64;

  private static final List<Event.Kind> KINDS = List.of(Event.Kind.values());

  private final MemorySegment memory;
  private final int capacity;
  private final BooleanSupplier stopped;
  private final Names names;
  private final BitSet taken = new BitSet();

  Journal(MemorySegment memory, int capacity, BooleanSupplier stopped) {
    this.memory = memory;
    this.capacity = capacity;
    this.stopped = stopped;
    this.names = new Names(memory.asSlice(slotsEnd(capacity)));
  }

  /** Returns the size of a journal that keeps so many ended events, a multiple of 16. */
  static long byteSize(int capacity) {
    return slotsEnd(capacity) + JAVA_CHAR.byteSize() * Math.max(2 * capacity, 16 << 10);
  }

  private static int places(int capacity) {
    return Math.max(capacity / 32, 256);
  }

  /** The ring has one slot to spare, for the event that is being written. */
  private static long slotsEnd(int capacity) {
    return HEADER_BYTES + (places(capacity) + capacity + 1L) * SLOT_BYTES;
  }

  private static long tableSlot(int place) {
    return HEADER_BYTES + place * SLOT_BYTES;
  }

  private long ringSlot(long number) {
    return tableSlot(places(capacity)) + number % (capacity + 1) * SLOT_BYTES;
  }

  /** Ends the events that the rank's last process left open, if it has had one. */
  synchronized void takeOver() {
    for (int place = 0; place < places(capacity); place++) {
      var open = new ArrayList<Entry>();
      read(tableSlot(place), open);
      for (Entry entry : open) {
        end(
            new Begun(entry.event, entry.start, entry.thread, entry.threadName, place),
            "the process ended");
      }
    }
  }

  synchronized Begun begin(Event event) {
    int free = taken.nextClearBit(0);
    Thread thread = Thread.currentThread();
    var begun =
        new Begun(
            event,
            System.nanoTime(),
            thread.threadId(),
            thread.getName(),
            free < places(capacity) ? free : -1);
    if (stopped.getAsBoolean()) {
      return begun;
    } else if (begun.place < 0) {
      add(UNLISTED, 1);
    } else {
      taken.set(free);
      write(tableSlot(free), begun, UNFINISHED, "");
    }
    return begun;
  }

  synchronized void end(Begun begun, String error) {
    if (!stopped.getAsBoolean()) {
      write(ringSlot(memory.get(JAVA_LONG, ENDED)), begun, System.nanoTime(), error);
      add(ENDED, 1);
      unlist(begun);
    }
  }

  /** Ends an event that is not worth keeping. */
  synchronized void discard(Begun begun) {
    if (!stopped.getAsBoolean()) {
      unlist(begun);
    }
  }

  /** Notes that the rank is alive. */
  void pulse() {
    memory.set(JAVA_LONG, LAST_SEEN, System.nanoTime());
  }

  long lastPulse() {
    return memory.get(JAVA_LONG, LAST_SEEN);
  }

  /** Returns how many events the ring has overwritten, or the table has no room for. */
  long dropped() {
    return Math.max(0, memory.get(JAVA_LONG, ENDED) - capacity) + memory.get(JAVA_LONG, UNLISTED);
  }

  /** Returns all that is kept, once the recording has stopped. */
  List<Entry> entries() {
    var entries = new ArrayList<Entry>();
    for (int place = 0; place < places(capacity); place++) {
      read(tableSlot(place), entries);
    }
    long ended = memory.get(JAVA_LONG, ENDED);
    VarHandle.acquireFence();
    for (long number = Math.max(0, ended - capacity); number < ended; number++) {
      read(ringSlot(number), entries);
    }
    return entries;
  }

  private void unlist(Begun begun) {
    if (begun.place < 0) {
      add(UNLISTED, -1);
    } else {
      taken.clear(begun.place);
      VarHandle.releaseFence();
      memory.set(JAVA_INT, tableSlot(begun.place) + KIND, 0);
    }
  }

  private void add(long counter, int amount) {
    VarHandle.releaseFence();
    memory.set(JAVA_LONG, counter, memory.get(JAVA_LONG, counter) + amount);
  }

  private void write(long slot, Begun begun, long end, String error) {
    Event event = begun.event;
    memory.set(JAVA_LONG, slot + START, begun.start);
    memory.set(JAVA_LONG, slot + END, end);
    memory.set(JAVA_LONG, slot + THREAD, begun.thread);
    memory.set(JAVA_LONG, slot + DISPLACEMENT, event.displacement());
    memory.set(JAVA_LONG, slot + BYTES, event.bytes());
    memory.set(JAVA_INT, slot + RANK, event.rank());
    memory.set(JAVA_INT, slot + NAME, names.ofOriel(event.name()));
    memory.set(JAVA_INT, slot + SUBJECT, names.ofProgram(event.subject()));
    memory.set(JAVA_INT, slot + THREAD_NAME, names.ofProgram(begun.threadName));
    memory.set(JAVA_INT, slot + ERROR, names.ofOriel(error));
    VarHandle.releaseFence();
    memory.set(JAVA_INT, slot + KIND, KINDS.indexOf(event.kind()) + 1);
  }

  private void read(long slot, List<Entry> entries) {
    int kind = memory.get(JAVA_INT, slot + KIND);
    VarHandle.acquireFence();
    if (kind != 0) {
      var event =
          new Event(
              KINDS.get(kind - 1),
              nameAt(slot + NAME),
              nameAt(slot + SUBJECT),
              memory.get(JAVA_INT, slot + RANK),
              memory.get(JAVA_LONG, slot + DISPLACEMENT),
              memory.get(JAVA_LONG, slot + BYTES));
      entries.add(
          new Entry(
              event,
              memory.get(JAVA_LONG, slot + START),
              memory.get(JAVA_LONG, slot + END),
              memory.get(JAVA_LONG, slot + THREAD),
              nameAt(slot + THREAD_NAME),
              nameAt(slot + ERROR)));
    }
  }

  private String nameAt(long field) {
    return names.text(memory.get(JAVA_INT, field));
  }
}
