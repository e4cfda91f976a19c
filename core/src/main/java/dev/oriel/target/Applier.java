package dev.oriel.target;

import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import dev.oriel.ErrorClass;
import dev.oriel.Op;
import dev.oriel.layout.Copies;
import dev.oriel.layout.Element;
import dev.oriel.layout.Layout;
import dev.oriel.memory.AccumulateLocks;
import dev.oriel.memory.Numbers;
import dev.oriel.memory.Ops;
import dev.oriel.memory.Part;
import dev.oriel.memory.Reduction;
import dev.oriel.memory.Regions;
import dev.oriel.memory.Span;
import dev.oriel.wire.Fault;
import dev.oriel.wire.Frame;
import dev.oriel.wire.Limits;
import dev.oriel.wire.ProtocolViolation;
import java.lang.foreign.MemorySegment;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Applies one origin's data frames to a part, after checking each against its bounds (C14). */
final class Applier {
  final Layouts layouts;

  private final Exposure exposure;
  private final Part part;
  private final MemorySegment data;
  private final long size;
  private final @Nullable Regions regions;
  private final Replies replies;
  private final Consumer<Fault> onDropped;
  private final int rank;
  private final boolean forClient;

  /** {@code onDropped} learns of an update that is refused, and whose origin awaits no answer. */
  Applier(
      Exposure exposure,
      Replies replies,
      Layouts layouts,
      boolean forClient,
      Consumer<Fault> onDropped) {
    this.forClient = forClient;
    this.onDropped = onDropped;
    this.layouts = layouts;
    this.exposure = exposure;
    this.part = exposure.part;
    this.data = part.data();
    this.size = data.byteSize();
    this.regions = exposure.regions;
    this.replies = replies;
    this.rank = exposure.team.rank();
  }

  /** Applies or refuses a frame, or returns false if an accumulate lock is taken. */
  boolean apply(long head, long offset, MemorySegment body, long at) {
    try {
      int kind = Frame.kind(head);
      int length = Frame.length(head);
      if (kind <= Frame.ACCUMULATE_SERIES) {
        return applySeries(head, body, at);
      } else if (offset < 0 || length > size - offset || length == 0 || Frame.isShaped(head)) {
        return applyToSpan(head, offset, body, at);
      } else if (kind == Frame.PUT) {
        Copies.copy(body, at, data, offset, length);
        return true;
      } else if (kind == Frame.GET && length < Frame.MIN_BORROWED) {
        replies.copy(data, offset, length);
        return true;
      } else if (kind != Frame.GET && length == Frame.element(head).width()) {
        return applyToScalar(head, offset, body, at);
      }
      return applyToSpan(head, offset, body, at);
    } catch (IllegalStateException _) {
      String reason = "rank " + rank + " has closed the arena of its window memory";
      replies.refuse(new Fault(ErrorClass.RMA_RANGE, reason), Frame.fetches(head));
      return true;
    }
  }

  /** Returns where a put's payload can be read to directly. */
  @Nullable MemorySegment landing(long offset, int length) {
    Span span = span(offset, Layout.block(length), 0, length);
    return span == null ? null : span.nativeSlice(0, length);
  }

  /** Returns why a whole layout cannot be reached, or null if it can. */
  @Nullable Fault check(long offset, Layout layout) {
    // Only a layout that repeats bytes gets further without a gap, and it could keep the agent
    // walking for ever. Nothing is written through such a one, and its frames are still checked.
    long length = Math.min(layout.size(), regions == null ? size : regions.attachedBytes() + 1);
    if (forClient && !layout.isContiguous() && mayScatter(layout)) {
      // One frame holds it, and is checked in its turn. Here no ration would pay for the walk.
      return null;
    }
    return layout.size() == 0 || span(offset, layout, 0, length) != null
        ? null
        : outOfRange(offset, layout);
  }

  private boolean applySeries(long head, MemorySegment body, long first) {
    Element element = Frame.element(head);
    boolean puts = Frame.kind(head) == Frame.PUT_SERIES;
    Op op = puts ? Op.REPLACE : Frame.op(head);
    int length = Frame.length(head);
    if (length % Frame.ENTRY_BYTES != 0 || !element.isScalar() || !Ops.allows(op, element)) {
      throw new ProtocolViolation("it sent a series whose op, type and length disagree");
    }
    // All the locks come first, so that a series is never left half-applied.
    int stripes = puts || regions != null ? 0 : stripesOf(body, first, length);
    if (!part.stripes().tryLockAll(stripes)) {
      return refuseIfStuck(head, stripes);
    }
    try {
      applyEntries(element, op, body, first, length);
    } finally {
      part.stripes().unlockAll(stripes);
    }
    return true;
  }

  private static int stripesOf(MemorySegment body, long first, int length) {
    int stripes = 0;
    for (int at = 0; at < length && stripes != AccumulateLocks.ALL; at += Frame.ENTRY_BYTES) {
      stripes |= 1 << AccumulateLocks.stripeAt(body.get(Frame.WORD, first + at));
    }
    return stripes;
  }

  /** The commonest series, in a loop with nothing else in it. Returns how far that got. */
  private int applyWords(boolean sums, MemorySegment body, long first, int length) {
    MemorySegment words = data;
    long lastOffset = size - Long.BYTES;
    for (int at = 0; at < length; at += Frame.ENTRY_BYTES) {
      long offset = body.get(Frame.WORD, first + at);
      if (offset < 0 || offset > lastOffset) {
        return at;
      }
      long bits = body.get(Frame.WORD, first + at + Long.BYTES);
      words.set(
          JAVA_LONG_UNALIGNED, offset, sums ? bits + words.get(JAVA_LONG_UNALIGNED, offset) : bits);
    }
    return length;
  }

  private void applyEntries(Element element, Op op, MemorySegment body, long first, int length) {
    boolean sums = op == Op.SUM && element == Element.LONG;
    boolean replaces = op == Op.REPLACE && element.width() == Long.BYTES;
    long lastOffset = size - element.width();
    for (int at = sums || replaces ? applyWords(sums, body, first, length) : 0;
        at < length;
        at += Frame.ENTRY_BYTES) {
      long offset = body.get(Frame.WORD, first + at);
      long bits = body.get(Frame.WORD, first + at + Long.BYTES);
      if (offset < 0 || offset > lastOffset) {
        applyEntryToSpan(element, op, offset, bits);
      } else if (op == Op.REPLACE) {
        Ops.store(data, offset, element.width(), bits);
      } else {
        part.update(offset, element, op, bits);
      }
    }
  }

  private void applyEntryToSpan(Element element, Op op, long offset, long bits) {
    int width = element.width();
    Span span = span(offset, Layout.block(width), 0, width);
    if (span == null) {
      replies.refuse(outOfRange(offset, Layout.block(width)), false);
    } else if (op != Op.NO_OP) {
      MemorySegment operand = MemorySegment.ofArray(new long[1]);
      Numbers.store(operand, 0, width, bits);
      Reduction.apply(element, op, span, Span.from(0, operand), null, 0, width);
    }
  }

  private boolean applyToScalar(long head, long offset, MemorySegment body, long at) {
    Element element = checkedElement(head);
    int width = element.width();
    Op op = Frame.op(head);
    long operand = Frame.bodyBytes(head) == 0 ? 0 : Numbers.load(body, at, width);
    if (!part.stripes().tryLock(AccumulateLocks.stripeAt(offset))) {
      return refuseIfStuck(head, 1 << AccumulateLocks.stripeAt(offset));
    }
    long old =
        Frame.kind(head) == Frame.COMPARE_AND_SWAP
            ? part.swapAndUnlock(offset, width, Numbers.load(body, at + width, width), operand)
            : part.updateAndUnlock(offset, element, op, operand);
    if (Frame.fetches(head)) {
      replies.value(old, width);
    }
    return true;
  }

  private boolean applyToSpan(long head, long offset, MemorySegment body, long at) {
    int length = Frame.length(head);
    boolean shaped = Frame.isShaped(head);
    Layout layout = shaped ? layouts.get(Frame.word(body, at)) : Layout.block(length);
    long position = shaped ? Frame.word(body, at + Long.BYTES) : 0;
    if (length == 0 || position < 0 || length > layout.size() - position) {
      throw new ProtocolViolation("it sent a frame that is empty, or outside its layout");
    }
    Span span = span(offset, layout, position, length);
    if (span == null) {
      replies.refuse(outOfRange(offset, layout), Frame.fetches(head));
      return true;
    }
    long dataAt = at + (shaped ? Frame.SHAPE_BYTES : 0);
    switch (Frame.action(head)) {
      case Frame.PUT -> span.write(position, body, dataAt, length);
      case Frame.GET -> replies.data(span, position, length);
      case Frame.COMPARE_AND_SWAP -> swapAttached(span, checkedElement(head).width(), body, dataAt);
      default -> {
        // Nobody but the holder of the engine lock touches attached memory, so it has no stripes.
        int stripes =
            regions != null
                ? 0
                : AccumulateLocks.stripesOf(offset + layout.low(), offset + layout.high());
        return combine(head, span, position, stripes, body.asSlice(dataAt));
      }
    }
    return true;
  }

  private boolean combine(
      long head, Span span, long position, int stripes, MemorySegment operands) {
    Element element = checkedElement(head);
    Op op = Frame.op(head);
    int length = Frame.length(head);
    Span result = Frame.fetches(head) ? replies.reserve(position, length) : null;
    if (!part.stripes().tryLockAll(stripes)) {
      return refuseIfStuck(head, stripes);
    }
    try {
      Span source = op == Op.NO_OP ? null : Span.from(position, operands);
      Reduction.apply(element, op, span, source, result, position, length);
    } finally {
      part.stripes().unlockAll(stripes);
    }
    if (result != null) {
      replies.commit(length);
    }
    return true;
  }

  private boolean refuseIfStuck(long head, int stripes) {
    Fault fault = exposure.stuckOn(stripes);
    if (fault == null) {
      return false;
    }
    replies.refuse(fault, Frame.fetches(head));
    if (!Frame.fetches(head)) {
      onDropped.accept(fault);
    }
    return true;
  }

  private void swapAttached(Span span, int width, MemorySegment body, long at) {
    MemorySegment old = MemorySegment.ofArray(new long[1]);
    span.read(0, old, 0, width);
    if (Numbers.load(old, 0, width) == Numbers.load(body, at + width, width)) {
      span.write(0, body, at, width);
    }
    replies.value(Numbers.load(old, 0, width), width);
  }

  private static Element checkedElement(long head) {
    Element element = Frame.element(head);
    int length = Frame.length(head);
    boolean valid =
        Frame.kind(head) == Frame.COMPARE_AND_SWAP
            ? Ops.allowsCompareAndSwap(element) && length == element.size()
            : Ops.allows(Frame.op(head), element)
                && (length == element.size()
                    || (length <= Frame.MAX_COPIED && length % element.size() == 0));
    if (!valid) {
      throw new ProtocolViolation("it sent an accumulate whose op, type and length disagree");
    }
    return element;
  }

  private @Nullable Span span(long offset, Layout layout, long position, long length) {
    if (regions != null) {
      return mayScatter(layout)
          ? regions.span(offset, layout, position, length)
          : regions.spanInOne(offset, layout);
    }
    boolean fits = offset >= 0 && layout.high() <= size - offset && offset + layout.low() >= 0;
    return fits ? Span.of(data, offset, layout) : null;
  }

  /** Returns whether a layout may reach several regions, which takes a walk over it to check. */
  private boolean mayScatter(Layout layout) {
    return !forClient || layout.isContiguous() || layout.size() <= Limits.CLIENT_SCATTERED_BYTES;
  }

  private Fault outOfRange(long offset, Layout layout) {
    long start = offset + layout.low();
    long extent = layout.high() - layout.low();
    return new Fault(
        ErrorClass.RMA_RANGE,
        regions != null
            ? "%d bytes at address %#x are not all attached%s at rank %d"
                .formatted(extent, start, mayScatter(layout) ? "" : " in one region", rank)
            : "%d bytes at offset %d do not fit rank %d's part of %d bytes"
                .formatted(extent, start, rank, size));
  }
}
