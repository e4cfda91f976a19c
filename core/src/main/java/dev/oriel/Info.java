package dev.oriel;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Hints for a window, as immutable pairs of strings. Unknown keys and bad values are ignored. */
@SuppressWarnings("AvoidCommonTypeNames") // It is MPI's name.
public final class Info {
  /** No hints. */
  public static final Info EMPTY = new Info(Map.of());

  private final Map<String, String> hints;

  private Info(Map<String, String> hints) {
    this.hints = hints;
  }

  /** Returns one hint, such as {@code Info.of("no_locks", "true")}. */
  public static Info of(String key, String value) {
    return EMPTY.with(key, value);
  }

  /** Returns these hints with one added or replaced. */
  public Info with(String key, String value) {
    if (key == null || key.isBlank() || value == null) {
      throw new RmaException(
          ErrorClass.INFO, "a hint needs a key and a value, but got '" + key + "' = " + value);
    }
    var changed = new LinkedHashMap<>(hints);
    changed.put(key, value);
    return new Info(Collections.unmodifiableMap(changed));
  }

  /** Returns the value of a hint. */
  public Optional<String> get(String key) {
    return key == null ? Optional.empty() : Optional.ofNullable(hints.get(key));
  }

  /** Returns the hints in the order in which they were first added. */
  public Map<String, String> asMap() {
    return hints;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Info info && hints.equals(info.hints);
  }

  @Override
  public int hashCode() {
    return hints.hashCode();
  }

  @Override
  public String toString() {
    return hints.toString();
  }
}
