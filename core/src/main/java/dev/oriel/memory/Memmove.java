package dev.oriel.memory;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.util.Collections;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * The C library's copy, which has instructions that the JDK's lacks: they write a cache line
 * without reading it first. It needs native access.
 */
public final class Memmove {
  private static final Set<MemorySegment.Scope> FIXED_FILES =
      Collections.synchronizedSet(Collections.newSetFromMap(new WeakHashMap<>()));

  private static final AtomicBoolean ASKED = new AtomicBoolean();
  private static final AtomicBoolean LINKED = new AtomicBoolean();

  /** Loading this takes a tenth of a second. */
  private static final class Symbol {
    @SuppressWarnings("restricted")
    static final MethodHandle MEMMOVE =
        Linker.nativeLinker()
            .downcallHandle(
                Linker.nativeLinker().defaultLookup().findOrThrow("memmove"),
                FunctionDescriptor.ofVoid(ADDRESS, ADDRESS, JAVA_LONG));
  }

  private Memmove() {}

  /**
   * Learns that no file mapped in this scope can shrink. Any other might, and where the JDK's copy
   * then throws, C's would end the process.
   */
  public static void trust(MemorySegment.Scope scope) {
    FIXED_FILES.add(scope);
  }

  /** Starts linking, unless that has been asked before. Nobody waits for it. */
  static void linkSoon() {
    if (Memmove.class.getModule().isNativeAccessEnabled() && !ASKED.getAndSet(true)) {
      try {
        Thread.ofPlatform().name("oriel-tuning").daemon().start(Memmove::link);
      } catch (OutOfMemoryError _) {
        // No thread is to be had, and the other copy serves.
      }
    }
  }

  static void link() {
    try {
      copy(MemorySegment.NULL, MemorySegment.NULL);
      LINKED.set(true);
    } catch (LinkageError _) {
      // This system has no such function, or no linker.
    }
  }

  static boolean takes(MemorySegment from, MemorySegment to) {
    return LINKED.get() && isSafe(from) && isSafe(to) && !to.isReadOnly();
  }

  private static boolean isSafe(MemorySegment memory) {
    return memory.isNative() && (!memory.isMapped() || FIXED_FILES.contains(memory.scope()));
  }

  /** Copies between two segments of one size that it {@link #takes}. */
  static void copy(MemorySegment from, MemorySegment to) {
    try {
      Symbol.MEMMOVE.invokeExact(to, from, Math.min(from.byteSize(), to.byteSize()));
    } catch (RuntimeException | Error e) {
      throw e;
    } catch (Throwable e) {
      throw new AssertionError(e);
    }
  }
}
