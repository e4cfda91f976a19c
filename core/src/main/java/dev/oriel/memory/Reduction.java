package dev.oriel.memory;

import static java.util.Objects.requireNonNull;

import dev.oriel.Op;
import dev.oriel.jit.Outlined;
import dev.oriel.layout.Element;
import dev.oriel.layout.Element.Family;
import dev.oriel.layout.Layout;
import java.lang.foreign.MemorySegment;
import java.nio.Buffer;
import org.jspecify.annotations.Nullable;

/** Applies an op to many elements, of any layout and alignment. The caller provides exclusion. */
public final class Reduction {
  /** {@link Sums} work on buffers, which cannot be as large as segments. */
  static final int MAX_SUM_BYTES = 8 << 20;

  /** Up to here, one number at a time is quicker than the copies to scratch. */
  private static final int FEW_BYTES = 64;

  /** Shorter runs are quicker to gather than to combine one by one. */
  private static final int MIN_RUN_BYTES = 128;

  /** With this, a piece's runs lie within the reach of one buffer. */
  private static final int MAX_STRIDE_BYTES = 32 << 20;

  private Reduction() {}

  /** Combines a run of packed elements into another. */
  @Outlined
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
      long left = Numbers.load(to, into + i, width);
      long right = Numbers.load(from, at + i, width);
      Numbers.store(to, into + i, width, Ops.combine(element, op, left, right));
    }
  }

  /** Gives every NaN in a run of packed elements the bits of Java's own. */
  @Outlined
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
      inPieces(element, op, target, source, result, position, length);
      return;
    }
    var a = (Span.InSegment) target;
    var b = (Span.InSegment) requireNonNull(source);
    if (!a.layout().isContiguous()) {
      Loop rows = (_, at, _, _, bytes) -> inPieces(element, op, a, b, null, at, bytes);
      Bulk.run(rows, b.memory(), a.memory(), position, length);
      return;
    }
    Loop loop = loop(element, op, a.memory().isNative() && b.memory().isNative());
    long end = position + length;
    while (end - position >= Sums.STEP_BYTES) {
      long piece = Math.min(MAX_SUM_BYTES, (end - position) & -Sums.STEP_BYTES);
      Bulk.run(loop, b.memory(), b.offsetOf(position), a.memory(), a.offsetOf(position), piece);
      position += piece;
    }
    inPieces(element, op, target, source, null, position, end - position);
  }

  @Outlined
  private static void inPieces(
      Element element,
      Op op,
      Span target,
      @Nullable Span source,
      @Nullable Span result,
      long position,
      long length) {
    Scratch scratch = Scratch.of(element, op);
    Object array = result == null && source != null ? arrayOf(source, scratch, position) : null;
    int step = Scratch.BYTES - Scratch.BYTES % element.size();
    for (long end = position + length; position < end; position += step) {
      int piece = (int) Math.min(step, end - position);
      boolean inPlace = source != null && isInPlace(element, op, target, position, piece);
      if (inPlace && array != null && source instanceof Span.InSegment whole) {
        int from = (int) ((whole.memory().address() + whole.offsetOf(position)) >> scratch.shift);
        combineRuns(element, op, scratch, (Span.InSegment) target, position, piece, array, from);
        continue;
      }
      // The source comes first, since the result may be the same memory.
      if (source != null) {
        source.read(position, scratch.right, 0, piece);
      }
      if (result instanceof Span.InSegment into && into.layout().isContiguous()) {
        target.read(position, into.memory(), into.offsetOf(position), piece);
      } else if (result != null) {
        MemorySegment copy = Scratch.borrow();
        target.read(position, copy, 0, piece);
        result.write(position, copy, 0, piece);
        Scratch.giveBack(copy);
      }
      if (inPlace) {
        combineRuns(
            element, op, scratch, (Span.InSegment) target, position, piece, scratch.array, 0);
      } else if (source != null && op == Op.REPLACE) {
        target.write(position, scratch.right, 0, piece);
      } else if (source != null) {
        combineCopy(element, op, scratch, target, position, piece);
      }
    }
  }

  /** Returns the program's array, if the kernels can take the operands straight from it. */
  private static @Nullable Object arrayOf(Span source, Scratch scratch, long position) {
    if (source instanceof Span.InSegment span
        && !span.memory().isNative()
        && span.layout().isContiguous()
        && (span.memory().address() + span.offsetOf(position)) % (1 << scratch.shift) == 0) {
      Object array = span.memory().heapBase().orElse(null);
      return array != null && array.getClass() == scratch.array.getClass() ? array : null;
    }
    return null;
  }

  /** Returns whether a piece of the target is long runs of whole words in native memory. */
  private static boolean isInPlace(Element element, Op op, Span target, long position, int piece) {
    if (op == Op.REPLACE
        || element.family() == Family.PAIR
        || !(target instanceof Span.InSegment span && span.memory().isNative())
        || ((position | piece) & (Long.BYTES - 1)) != 0) {
      return false;
    }
    Layout layout = span.layout();
    return layout.isContiguous()
        || (layout.run() >= MIN_RUN_BYTES
            && layout.run() % Math.max(Long.BYTES, element.size()) == 0
            && layout.stride() >= layout.run()
            && layout.stride() <= MAX_STRIDE_BYTES
            && layout.stride() % Long.BYTES == 0);
  }

  private static void combineRuns(
      Element element,
      Op op,
      Scratch scratch,
      Span.InSegment target,
      long position,
      int piece,
      Object array,
      int from) {
    Layout layout = target.layout();
    int shift = scratch.shift;
    if (layout.isContiguous()) {
      Buffer words = scratch.words(target.memory(), target.offsetOf(position), piece);
      Kernels.combine(element, op, words, 0, array, from, piece >> shift);
      return;
    }
    long run = layout.run();
    long gap = layout.stride() - run;
    long left = run - position % run;
    long gaps = Math.ceilDiv(piece - left, run);
    long start = target.offsetOf(position) + position / run * gap;
    Buffer words = scratch.words(target.memory(), start, piece + gaps * gap);
    for (int done = 0, at = 0; done < piece; left = run) {
      int bytes = (int) Math.min(left, piece - done);
      Kernels.combine(
          element, op, words, at >> shift, array, from + (done >> shift), bytes >> shift);
      done += bytes;
      at += bytes + (int) gap;
    }
  }

  /** Combines the operands in scratch into a copy of the target's elements, and puts that back. */
  private static void combineCopy(
      Element element, Op op, Scratch scratch, Span target, long position, int piece) {
    MemorySegment copy = Scratch.borrow();
    target.read(position, copy, 0, piece);
    if (element.family() == Family.PAIR) {
      locate(element, op == Op.MAXLOC, copy, scratch.right, piece);
    } else {
      int words = Math.ceilDiv(piece, 1 << scratch.shift);
      Buffer to = scratch.words(copy, 0, Scratch.BYTES);
      Kernels.combine(element, op, to, 0, scratch.array, 0, words);
    }
    target.write(position, copy, 0, piece);
    Scratch.giveBack(copy);
  }

  /**
   * Returns whether one run is combined into one or into long ones, which two threads can share.
   */
  public static boolean isBulk(
      Element element, Span target, @Nullable Span source, @Nullable Span result) {
    return result == null
        && Sums.STEP_BYTES % element.size() == 0
        && target instanceof Span.InSegment a
        && (a.layout().isContiguous() || a.layout().run() >= MIN_RUN_BYTES)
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
        inPieces(element, op, Span.from(-into, to), Span.from(-at, from), null, 0, length);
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
