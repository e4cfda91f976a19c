package dev.oriel.memory;

import static java.util.Objects.requireNonNull;

import dev.oriel.Op;
import dev.oriel.layout.Element;
import dev.oriel.layout.Element.Family;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** Applies an op to many elements, of any layout and alignment. The caller provides exclusion. */
public final class Reduction {
  /** {@link Sums} work on buffers, which cannot be as large as segments. */
  static final int MAX_SUM_BYTES = 8 << 20;

  /** Up to here, one number at a time is quicker than the copies to scratch. */
  private static final int FEW_BYTES = 64;

  private Reduction() {}

  /** Combines a run of packed elements into another. */
  public static void combine(
      Element element,
      Op op,
      MemorySegment to,
      long into,
      MemorySegment from,
      long at,
      long length) {
    if (length > FEW_BYTES || !element.isScalar()) {
      apply(element, op, Span.from(-into, to), Span.from(-at, from), null, 0, length);
      return;
    }
    int width = element.width();
    for (int i = 0; i < length; i += width) {
      long left = Ops.load(to, into + i, width);
      Ops.store(to, into + i, width, Ops.combine(element, op, left, Ops.load(from, at + i, width)));
    }
  }

  /** Gives every NaN in a run of packed elements the bits of Java's own. */
  public static void unifyNaNs(Element element, MemorySegment memory, long at, long length) {
    if (element.family() == Family.REAL || element.family() == Family.COMPLEX) {
      int width = element.width();
      long nan =
          width == Float.BYTES
              ? Float.floatToIntBits(Float.NaN)
              : Double.doubleToLongBits(Double.NaN);
      for (int i = 0; i < length; i += width) {
        if (Double.isNaN(Ops.real(Ops.load(memory, at + i, width), width))) {
          Ops.store(memory, at + i, width, nan);
        }
      }
    }
  }

  /**
   * For the elements at {@code length} bytes from {@code position}: copies the target's to {@code
   * result} if there is one, then combines those of {@code source} into them if there is one.
   */
  public static void apply(
      Element element,
      Op op,
      Span target,
      @Nullable Span source,
      @Nullable Span result,
      long position,
      long length) {
    if (length < Scratch.BYTES || !isBulk(element, target, source, result)) {
      inScratch(element, op, target, source, result, position, length);
      return;
    }
    var a = (Span.InSegment) target;
    var b = (Span.InSegment) requireNonNull(source);
    Loop loop = loop(element, op, a.memory().isNative() && b.memory().isNative());
    long end = position + length;
    while (end - position >= Sums.STEP_BYTES) {
      long piece = Math.min(MAX_SUM_BYTES, (end - position) & -Sums.STEP_BYTES);
      Bulk.run(loop, b.memory(), b.offsetOf(position), a.memory(), a.offsetOf(position), piece);
      position += piece;
    }
    inScratch(element, op, target, source, null, position, end - position);
  }

  private static void inScratch(
      Element element,
      Op op,
      Span target,
      @Nullable Span source,
      @Nullable Span result,
      long position,
      long length) {
    Scratch scratch = scratchFor(element, op).get();
    int step = Scratch.BYTES - Scratch.BYTES % element.size();
    for (long end = position + length; position < end; position += step) {
      int piece = (int) Math.min(step, end - position);
      if (source != null) {
        source.read(position, scratch.right(), 0, piece);
      }
      if (result != null || op != Op.REPLACE) {
        target.read(position, scratch.left(), 0, piece);
      }
      if (result != null) {
        result.write(position, scratch.left(), 0, piece);
      }
      if (source != null && op == Op.REPLACE) {
        target.write(position, scratch.right(), 0, piece);
      } else if (source != null) {
        combine(element, op, scratch, piece);
        target.write(position, scratch.left(), 0, piece);
      }
    }
  }

  /** Returns whether one run is combined into another, which two threads can share. */
  public static boolean isBulk(
      Element element, Span target, @Nullable Span source, @Nullable Span result) {
    return result == null
        && Sums.STEP_BYTES % element.size() == 0
        && target instanceof Span.InSegment a
        && a.layout().isContiguous()
        && source instanceof Span.InSegment b
        && b.layout().isContiguous();
  }

  private static Loop loop(Element element, Op op, boolean bothNative) {
    if (op == Op.REPLACE) {
      return MemorySegment::copy;
    } else if (op == Op.SUM && bothNative && element.width() == Long.BYTES) {
      boolean whole = element.family() == Family.SIGNED || element.family() == Family.UNSIGNED;
      return whole ? Sums::longs : Sums::doubles;
    }
    return (from, at, to, into, length) ->
        inScratch(element, op, Span.from(-into, to), Span.from(-at, from), null, 0, length);
  }

  private static ThreadLocal<Scratch> scratchFor(Element element, Op op) {
    if (element.family() == Family.REAL || element.family() == Family.COMPLEX) {
      return element.width() == Float.BYTES ? Scratch.OF_FLOATS : Scratch.OF_DOUBLES;
    }
    return switch (isPacked(op) ? Long.BYTES : element.width()) {
      case Byte.BYTES -> Scratch.OF_BYTES;
      case Short.BYTES -> Scratch.OF_SHORTS;
      case Integer.BYTES -> Scratch.OF_INTS;
      default -> Scratch.OF_LONGS;
    };
  }

  private static boolean isPacked(Op op) {
    return op != Op.MAX && op != Op.MIN && op != Op.PROD;
  }

  private static void combine(Element element, Op op, Scratch scratch, int bytes) {
    if (element.family() == Family.PAIR) {
      locate(element, op == Op.MAXLOC, scratch.left(), scratch.right(), bytes);
      return;
    }
    int n = bytes / element.width();
    long flip = element.family() == Family.UNSIGNED ? -1L << (8 * element.width() - 1) : 0;
    flip = op == Op.MIN ? ~flip : flip;
    boolean complexProduct = element.family() == Family.COMPLEX && op == Op.PROD;
    Object b = scratch.b();
    switch (scratch.a()) {
      case double[] a when complexProduct -> Kernels.multiplyComplex(a, (double[]) b, n);
      case float[] a when complexProduct -> Kernels.multiplyComplex(a, (float[]) b, n);
      case double[] a -> Kernels.combine(op, a, (double[]) b, n);
      case float[] a -> Kernels.combine(op, a, (float[]) b, n);
      case long[] a when isPacked(op) ->
          Kernels.combinePacked(
              op, a, (long[]) b, Math.ceilDiv(bytes, Long.BYTES), element.width());
      case long[] a -> Kernels.combine(op, a, (long[]) b, n, flip);
      case int[] a -> Kernels.combine(op, a, (int[]) b, n, (int) flip);
      case short[] a -> Kernels.combine(op, a, (short[]) b, n, (int) flip);
      default -> Kernels.combine(op, (byte[]) scratch.a(), (byte[]) b, n, (int) flip);
    }
  }

  /** MAXLOC and MINLOC, on pairs without their padding. */
  private static void locate(
      Element pair, boolean max, MemorySegment a, MemorySegment b, int bytes) {
    int width = pair.width();
    boolean real = pair == Element.FLOAT_INT || pair == Element.DOUBLE_INT;
    for (int at = 0; at < bytes; at += pair.size()) {
      long mine = Ops.load(a, at, width);
      long theirs = Ops.load(b, at, width);
      int order =
          real
              // Adding zero makes -0.0 tie with 0.0.
              ? Double.compare(Ops.real(theirs, width) + 0.0, Ops.real(mine, width) + 0.0)
              : Long.compare(theirs, mine);
      boolean wins =
          order == 0
              ? Ops.load(b, at + width, Integer.BYTES) < Ops.load(a, at + width, Integer.BYTES)
              : (order > 0) == max;
      if (wins) {
        MemorySegment.copy(b, at, a, at, pair.size());
      }
    }
  }
}
