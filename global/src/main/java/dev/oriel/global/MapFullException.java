package dev.oriel.global;

import java.util.List;

/**
 * A {@link GlobalMap} had no room for some entries. Their keys have the values that they had
 * before, and the call's other entries have been stored. Remove entries or {@link GlobalMap#grow}
 * the map, and try those keys again.
 */
public final class MapFullException extends IllegalStateException {
  private static final long serialVersionUID = 1;

  private final transient List<?> keys;

  MapFullException(String message, List<?> keys) {
    super(message);
    this.keys = List.copyOf(keys);
  }

  /** Returns the keys that were refused: the objects that the call was given, in their order. */
  public List<?> keys() {
    return keys;
  }
}
