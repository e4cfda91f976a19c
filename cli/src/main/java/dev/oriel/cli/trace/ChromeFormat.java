package dev.oriel.cli.trace;

import static dev.oriel.cli.trace.Event.NONE;

import dev.oriel.cli.trace.Journal.Entry;
import java.io.IOException;
import java.io.Writer;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/**
 * Writes Chrome's Trace Event Format. By hand, because the command's libraries are on the class
 * path of every program that it runs.
 *
 * <p>A thread's complete events must nest. Calls do, but epochs overlap and pass between threads,
 * so each of those is a pair of asynchronous events with an id of its own.
 */
final class ChromeFormat {
  /** Viewers take a thread's id to be unique on the host, and no process's. */
  private static final int FIRST_TID = 10_000;

  private final Writer out;
  private final long origin;
  private final StringBuilder line = new StringBuilder();
  private String separator = "\n";
  private int nextTid = FIRST_TID;
  private long lastEpochId;

  ChromeFormat(Writer out, long origin) throws IOException {
    this.out = out;
    this.origin = origin;
    out.write("{\"displayTimeUnit\":\"ns\",\"traceEvents\":[");
  }

  /** Writes a rank's events. Those that are unfinished last until {@code lastSeen} at least. */
  void rank(int rank, List<Entry> entries, long lastSeen, long dropped) throws IOException {
    String note = dropped == 0 ? "" : " (" + dropped + " events dropped)";
    name("process_name", rank, 0, "rank " + rank + note);
    begin("M", "process_sort_index", rank, 0).append(",\"args\":{\"sort_index\":" + rank + "}");
    finish();
    long end = lastSeen;
    for (Entry entry : entries) {
      end = Math.max(end, Math.max(entry.start(), entry.end()));
    }
    Map<Long, Integer> tids = new HashMap<>();
    for (Entry entry : entries.stream().sorted(Comparator.comparingLong(Entry::start)).toList()) {
      Integer tid = tids.get(entry.thread());
      if (tid == null) {
        tid = nextTid++;
        tids.put(entry.thread(), tid);
        String name = entry.threadName();
        name("thread_name", rank, tid, name.isEmpty() ? "thread " + entry.thread() : name);
      }
      event(rank, tid, entry, entry.end() == Journal.UNFINISHED ? end : entry.end());
    }
  }

  void end(long dropped) throws IOException {
    out.write("\n],\"otherData\":{\"droppedEvents\":" + dropped + "}}\n");
  }

  private void name(String what, int rank, int tid, String name) throws IOException {
    begin("M", what, rank, tid).append(",\"args\":{\"name\":");
    quote(name).append('}');
    finish();
  }

  private void event(int rank, int tid, Entry entry, long end) throws IOException {
    Event event = entry.event();
    if (event.kind() == Event.Kind.EPOCH) {
      String part = event.rank() == NONE ? "" : "rank " + event.rank() + " of ";
      String name = event.name() + " on " + part + event.subject();
      String id = ",\"id2\":{\"local\":\"0x" + Long.toHexString(++lastEpochId) + "\"}";
      timed("b", name, rank, tid, event, entry.start()).append(id);
      arguments(entry);
      finish();
      timed("e", name, rank, tid, event, end).append(id);
    } else {
      timed("X", event.name(), rank, tid, event, entry.start());
      micros("dur", end - entry.start());
      arguments(entry);
    }
    finish();
  }

  private void arguments(Entry entry) {
    Event event = entry.event();
    line.append(",\"args\":{\"on\":");
    quote(event.subject());
    number("rank", event.rank());
    number("displacement", event.displacement());
    number("bytes", event.bytes());
    if (!entry.error().isEmpty()) {
      line.append(",\"error\":");
      quote(entry.error());
    }
    line.append(entry.end() == Journal.UNFINISHED ? ",\"unfinished\":true}" : "}");
  }

  private StringBuilder timed(String phase, String name, int rank, int tid, Event event, long at) {
    begin(phase, name, rank, tid).append(",\"cat\":");
    quote(event.kind().name().toLowerCase(Locale.ROOT));
    micros("ts", at - origin);
    return line;
  }

  private StringBuilder begin(String phase, String name, int rank, int tid) {
    line.append(separator).append("{\"ph\":\"").append(phase).append("\",\"name\":");
    quote(name);
    number("pid", rank);
    number("tid", tid);
    return line;
  }

  private void finish() throws IOException {
    out.append(line.append('}'));
    line.setLength(0);
    separator = ",\n";
  }

  private void number(String key, long value) {
    if (value != NONE) {
      line.append(",\"").append(key).append("\":").append(value);
    }
  }

  private void micros(String key, long nanos) {
    number(key, nanos / 1000);
    line.append('.').append(nanos / 100 % 10).append(nanos / 10 % 10).append(nanos % 10);
  }

  private StringBuilder quote(String text) {
    line.append('"');
    for (int i = 0; i < text.length(); i += Character.charCount(text.codePointAt(i))) {
      int c = text.codePointAt(i);
      if (c == '"' || c == '\\') {
        line.append('\\').append((char) c);
      } else if (c < ' ') {
        line.append("\\u").append(HexFormat.of().toHexDigits((char) c));
      } else {
        // Half of a surrogate pair has no UTF-8.
        line.appendCodePoint(Character.getType(c) == Character.SURROGATE ? 0xFFFD : c);
      }
    }
    return line.append('"');
  }
}
