package dev.oriel.memory;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * The C library's copy, which has instructions that the JDK's lacks: they write a cache line
 * without reading it first. It needs native access.
 */
final class Memmove {
  private static final AtomicBoolean ASKED = new AtomicBoolean();
  private static final AtomicBoolean LINKED = new AtomicBoolean();

  /**
   * Loading this takes a tenth of a second. C ignores the last two arguments: they have the JDK
   * keep both segments open during the call, with no slices to allocate.
   */
  private static final class Symbol {
    @SuppressWarnings("restricted")
    static final MethodHandle MEMMOVE =
        Linker.nativeLinker()
            .downcallHandle(
                Linker.nativeLinker().defaultLookup().findOrThrow("memmove"),
                FunctionDescriptor.ofVoid(JAVA_LONG, JAVA_LONG, JAVA_LONG, ADDRESS, ADDRESS));
  }

  private Memmove() {}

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
      copy(MemorySegment.NULL, 0, MemorySegment.NULL, 0, 0);
      LINKED.set(true);
    } catch (LinkageError _) {
      // This system has no such function, or no linker.
    }
  }

  static boolean takes(MemorySegment from, MemorySegment to) {
    return LINKED.get() && isSafe(from) && isSafe(to) && !to.isReadOnly();
  }

  /** Where the JDK's copy throws, because a file has shrunk, C's would end the process. */
  private static boolean isSafe(MemorySegment memory) {
    return memory.isNative() && !Mappings.mayShrink(memory);
  }

  /** Copies between two segments that it {@link #takes}. */
  static void copy(MemorySegment from, long at, MemorySegment to, long into, long length) {
    Objects.checkFromIndexSize(at, length, from.byteSize());
    Objects.checkFromIndexSize(into, length, to.byteSize());
    try {
      Symbol.MEMMOVE.invokeExact(to.address() + into, from.address() + at, length, to, from);
    } catch (RuntimeException | Error e) {
      throw e;
    } catch (Throwable e) {
      throw new AssertionError(e);
    }
  }
}
