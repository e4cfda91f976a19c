package dev.oriel.memory;

import java.lang.foreign.MemorySegment;
import java.util.Collections;
import java.util.Set;
import java.util.WeakHashMap;

/** Tells Oriel's own mapped files from a program's, which somebody may truncate at any time. */
public final class Mappings {
  private static final Set<MemorySegment.Scope> FIXED =
      Collections.synchronizedSet(Collections.newSetFromMap(new WeakHashMap<>()));

  private Mappings() {}

  /** Learns that no file mapped in this scope can shrink. */
  public static void trust(MemorySegment.Scope scope) {
    FIXED.add(scope);
  }

  static boolean mayShrink(MemorySegment memory) {
    return memory.isMapped() && !FIXED.contains(memory.scope());
  }
}
