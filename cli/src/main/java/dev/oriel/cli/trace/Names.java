package dev.oriel.cli.trace;

import static java.lang.foreign.ValueLayout.JAVA_CHAR;
import static java.lang.foreign.ValueLayout.JAVA_INT;

import java.lang.foreign.MemorySegment;
import java.util.HashMap;
import java.util.Map;

/**
 * A journal's strings, each stored as its length and its chars, and known by its place. They follow
 * a count of the chars in use, so that a rank's next process adds to them.
 */
final class Names {
  private static final int NO_ROOM = -1;
  private static final int MAX_CHARS = 400;
  private static final int COUNT_CHARS = Integer.BYTES / Character.BYTES;

  /** Kept for the names of calls and errors, however many windows and threads there are. */
  private static final int RESERVED_CHARS = 4096;

  private final MemorySegment memory;
  private final Map<String, Integer> places = new HashMap<>();
  private final Map<Integer, String> texts = new HashMap<>();

  Names(MemorySegment memory) {
    this.memory = memory;
  }

  int ofOriel(String text) {
    return placeOf(text, 0);
  }

  int ofProgram(String text) {
    return placeOf(text.length() > MAX_CHARS ? text.substring(0, MAX_CHARS) : text, RESERVED_CHARS);
  }

  String text(int place) {
    return place == NO_ROOM ? "?" : texts.computeIfAbsent(place, this::read);
  }

  private String read(int place) {
    long length = memory.getAtIndex(JAVA_CHAR, place);
    return new String(memory.asSlice(2L * (place + 1), 2 * length).toArray(JAVA_CHAR));
  }

  private int placeOf(String text, int spareChars) {
    Integer known = places.get(text);
    if (known != null) {
      return known;
    }
    int place = COUNT_CHARS + memory.get(JAVA_INT, 0);
    if (2L * (place + 1 + text.length() + spareChars) > memory.byteSize()) {
      return NO_ROOM;
    }

    memory.setAtIndex(JAVA_CHAR, place, (char) text.length());
    MemorySegment.copy(text.toCharArray(), 0, memory, JAVA_CHAR, 2L * (place + 1), text.length());
    memory.set(JAVA_INT, 0, place + 1 + text.length() - COUNT_CHARS);
    places.put(text, place);
    return place;
  }
}
