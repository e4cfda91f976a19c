package dev.oriel.transport.rdma.memory;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.MemorySegment.Scope;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.WeakHashMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Tells when an arena's scope ends. An adapter goes on using the pages that were registered, even
 * once they have been given to another allocation, so a registration must end with its memory.
 *
 * <p>The listeners run on the thread that closes the arena, after its segments have become
 * inaccessible. A shared arena frees its memory only when they have returned. A confined one may
 * have freed it, so its memory is lent to the adapter only while its owner waits in a call.
 */
@SuppressWarnings({"restricted", "MustBeClosedChecker"})
public final class ArenaWatch {
  private static final Map<Scope, ArenaWatch> WATCHES = new WeakHashMap<>();

  /** The kinds of scope that end. Any other says nothing about how long its memory lives. */
  private static final List<Class<?>> OWNING = new ArrayList<>();

  private static final boolean FREES_LAST;

  static {
    var order = new ArrayList<Integer>();
    try (Arena confined = Arena.ofConfined();
        Arena shared = Arena.ofShared()) {
      for (Arena arena : List.of(confined, shared, Arena.ofAuto())) {
        OWNING.add(arena.scope().getClass());
      }
      onEnd(shared.scope(), () -> order.add(0));
      onEnd(shared.scope(), () -> order.add(1));
    }
    // Java does not promise that the newest action comes first.
    FREES_LAST = order.getFirst() == 1;
  }

  private final Set<Consumer<ArenaWatch>> listeners = new LinkedHashSet<>();
  private boolean ended;

  /** The memory that has been asked about, as disjoint ranges. Guarded by {@link #WATCHES}. */
  private final TreeMap<Long, Long> seen = new TreeMap<>();

  private ArenaWatch() {}

  /**
   * Returns the watch on some memory's arena, or null if no arena will ever free it.
   *
   * @throws IllegalStateException if the arena is closed
   */
  public static @Nullable ArenaWatch of(MemorySegment memory) throws IOException {
    Scope scope = memory.scope();
    if (!OWNING.contains(scope.getClass())) {
      return null;
    } else if (!FREES_LAST) {
      throw new IOException("this JVM frees an arena's memory without notice");
    }
    synchronized (WATCHES) {
      ArenaWatch watch = WATCHES.computeIfAbsent(scope, _ -> new ArenaWatch());
      if (watch.isNew(memory.address(), memory.address() + Math.max(1, memory.byteSize()))) {
        // An action runs ahead of the freeing only of what was allocated before it was added.
        onEnd(scope, watch::end);
      }
      return watch;
    }
  }

  /** Records a range, and returns whether it may belong to an allocation not seen before. */
  private boolean isNew(long start, long end) {
    boolean overlaps = false;
    for (var below = seen.lowerEntry(end);
        below != null && below.getValue() > start;
        below = seen.lowerEntry(end)) {
      overlaps = true;
      start = Math.min(start, below.getKey());
      end = Math.max(end, below.getValue());
      seen.remove(below.getKey());
    }
    seen.put(start, end);
    return !overlaps;
  }

  /** Returns a view of the caller's confined memory that any thread can use, under one watch. */
  public static MemorySegment share(MemorySegment confined) throws IOException {
    if (confined.isMapped()) {
      // The view would not show that, and the adapter must not keep or fill a file's pages.
      throw new IOException("a mapped file is not lent to the adapter");
    }
    ArenaWatch watch = of(confined);
    MemorySegment view = confined.reinterpret(Arena.ofAuto(), null);
    synchronized (WATCHES) {
      WATCHES.put(view.scope(), watch);
    }
    return view;
  }

  /** Adds a listener, at most once, or throws {@link IllegalStateException} if it is too late. */
  public synchronized void add(Consumer<ArenaWatch> listener) {
    if (ended) {
      throw new IllegalStateException("the arena is closed");
    }
    listeners.add(listener);
  }

  public synchronized void remove(Consumer<ArenaWatch> listener) {
    listeners.remove(listener);
  }

  private void end() {
    List<Consumer<ArenaWatch>> told;
    synchronized (this) {
      ended = true;
      told = List.copyOf(listeners);
      listeners.clear();
    }
    told.forEach(listener -> listener.accept(this));
  }

  /** An arena takes an action along with a segment, and only its scope is asked for that. */
  private static void onEnd(Scope scope, Runnable action) {
    var arena =
        new Arena() {
          @Override
          public Scope scope() {
            return scope;
          }

          @Override
          public MemorySegment allocate(long byteSize, long byteAlignment) {
            throw new UnsupportedOperationException();
          }

          @Override
          public void close() {}
        };
    var _ = MemorySegment.NULL.reinterpret(arena, _ -> action.run());
  }
}
