package dev.oriel.memory;

import dev.oriel.Op;
import dev.oriel.jit.Outlined;
import dev.oriel.layout.Element;
import dev.oriel.layout.Element.Family;
import java.lang.foreign.MemorySegment;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.Function;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** A thread's work space for one type of word. It is small enough to stay in the nearest cache. */
final class Scratch {
  static final int BYTES = 4096;

  private static final ThreadLocal<Scratch> OF_BYTES =
      local(1, byte[]::new, MemorySegment::ofArray, bytes -> bytes);
  private static final ThreadLocal<Scratch> OF_SHORTS =
      local(2, short[]::new, MemorySegment::ofArray, ByteBuffer::asShortBuffer);
  private static final ThreadLocal<Scratch> OF_INTS =
      local(4, int[]::new, MemorySegment::ofArray, ByteBuffer::asIntBuffer);
  static final ThreadLocal<Scratch> OF_LONGS =
      local(8, long[]::new, MemorySegment::ofArray, ByteBuffer::asLongBuffer);
  private static final ThreadLocal<Scratch> OF_FLOATS =
      local(4, float[]::new, MemorySegment::ofArray, ByteBuffer::asFloatBuffer);
  private static final ThreadLocal<Scratch> OF_DOUBLES =
      local(8, double[]::new, MemorySegment::ofArray, ByteBuffer::asDoubleBuffer);

  /** Not one for each thread, since only the collector frees them, and threads may be millions. */
  private static final AtomicReferenceArray<@Nullable MemorySegment> SPARE =
      new AtomicReferenceArray<>(64);

  /** A word has two to the power of this many bytes. */
  final int shift;

  /** An array of words, and the same as a segment. */
  final Object array;

  final MemorySegment right;

  private final Function<ByteBuffer, Buffer> asWords;

  private Scratch(int width, Object array, MemorySegment right, Function<ByteBuffer, Buffer> view) {
    shift = Integer.numberOfTrailingZeros(width);
    this.array = array;
    this.right = right;
    asWords = view;
  }

  /** Returns the scratch in whose words the {@link Kernels} work out this op. */
  static Scratch of(Element element, Op op) {
    if (element.family() == Family.REAL || element.family() == Family.COMPLEX) {
      return (element.width() == Float.BYTES ? OF_FLOATS : OF_DOUBLES).get();
    }
    return switch (Kernels.isPacked(op) ? Long.BYTES : element.width()) {
      case Byte.BYTES -> OF_BYTES.get();
      case Short.BYTES -> OF_SHORTS.get();
      case Integer.BYTES -> OF_INTS.get();
      default -> OF_LONGS.get();
    };
  }

  /** Lends native memory, for elements that cannot be combined where they lie. */
  static MemorySegment borrow() {
    MemorySegment spare = SPARE.getAndSet(slot(), null);
    return spare != null ? spare : MemorySegment.ofBuffer(ByteBuffer.allocateDirect(BYTES));
  }

  static void giveBack(MemorySegment memory) {
    SPARE.setRelease(slot(), memory);
  }

  private static int slot() {
    return (int) (Thread.currentThread().threadId() % SPARE.length());
  }

  /** Returns native memory as words. */
  @Outlined
  Buffer words(MemorySegment memory, long at, long length) {
    return asWords.apply(memory.asSlice(at, length).asByteBuffer().order(ByteOrder.nativeOrder()));
  }

  private static <A> ThreadLocal<Scratch> local(
      int width,
      IntFunction<A> newArray,
      Function<A, MemorySegment> asSegment,
      Function<ByteBuffer, Buffer> view) {
    return ThreadLocal.withInitial(
        () -> {
          A array = newArray.apply(BYTES / width);
          return new Scratch(width, array, asSegment.apply(array), view);
        });
  }
}
