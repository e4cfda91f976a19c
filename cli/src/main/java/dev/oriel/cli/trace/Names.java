package dev.oriel.cli.trace;

import static java.lang.foreign.ValueLayout.JAVA_CHAR;

import java.lang.foreign.MemorySegment;
import java.util.HashMap;
import java.util.Map;

/** A journal's strings, each stored once as its length and its chars, and known by its place. */
final class Names {
  private static final int NO_ROOM = -1;
  private static final int MAX_CHARS = 400;

  /** Kept for the names of calls and errors, however many windows and threads there are. */
  private static final int RESERVED_CHARS = 4096;

  private final MemorySegment memory;
  private final Map<String, Integer> places = new HashMap<>();
  private final Map<Integer, String> texts = new HashMap<>();
  private int used;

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
    } else if (2L * (used + 1 + text.length() + spareChars) > memory.byteSize()) {
      return NO_ROOM;
    }
    int place = used;
    memory.setAtIndex(JAVA_CHAR, place, (char) text.length());
    MemorySegment.copy(text.toCharArray(), 0, memory, JAVA_CHAR, 2L * (place + 1), text.length());
    used += 1 + text.length();
    places.put(text, place);
    return place;
  }
}
