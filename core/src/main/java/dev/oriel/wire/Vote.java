package dev.oriel.wire;

import dev.oriel.wire.Handshake.Seat;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * What some ranks bring to an agreement, as control.proto describes it. Merging gives the same in
 * any order and however often a vote is counted.
 */
public record Vote(
    int call,
    long flags,
    SortedMap<Integer, Integer> contexts,
    List<Seat> newcomers,
    @Nullable Fault setback) {
  /** As the call: the ranks have made different ones. */
  public static final int DIFFERENT = 0;

  /** As a context: that rank has failed. */
  public static final int FAILED = 0;

  public static final Vote NONE = of(DIFFERENT, 0);

  public static Vote of(int call, long flags) {
    return new Vote(call, flags, new TreeMap<>(), List.of(), null);
  }

  public Vote withContext(int member, int context) {
    return merge(new Vote(call, flags, new TreeMap<>(Map.of(member, context)), List.of(), null));
  }

  /** One rank at most brings newcomers or a setback. */
  public Vote merge(Vote other) {
    var all = new TreeMap<>(contexts);
    other.contexts.forEach((member, context) -> all.merge(member, context, Math::min));
    return new Vote(
        call == other.call ? call : DIFFERENT,
        flags & other.flags,
        all,
        newcomers.isEmpty() ? other.newcomers : newcomers,
        setback != null ? setback : other.setback);
  }

  public boolean isPresent(int member) {
    return contexts.getOrDefault(member, FAILED) != FAILED;
  }

  /** Returns the members that have brought a context and are not known to have failed. */
  public int[] present() {
    return contexts.keySet().stream().mapToInt(m -> m).filter(this::isPresent).toArray();
  }
}
