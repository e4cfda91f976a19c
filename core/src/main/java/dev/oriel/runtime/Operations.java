package dev.oriel.runtime;

import dev.oriel.Datatype;
import dev.oriel.ErrorClass;
import dev.oriel.Op;
import dev.oriel.RmaException;
import dev.oriel.layout.Element;
import dev.oriel.layout.Layout;
import dev.oriel.layout.TypeMap;
import dev.oriel.memory.Ops;
import dev.oriel.memory.Span;
import dev.oriel.origin.Operation;
import dev.oriel.runtime.PendingRequest.Work;
import dev.oriel.wire.Frame;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * Checks the arguments of a window's operations, in the order of the rules: window, rank, op,
 * displacement, datatypes, their agreement, the exit for PROC_NULL, buffers. The {@link Issuer}
 * goes on with the epoch, the exit for zero bytes, and the range.
 */
final class Operations {
  private final WindowState window;
  private final Issuer issuer;
  private final int size;
  private final long minDisplacement;

  Operations(WindowState window) {
    this.window = window;
    this.issuer = new Issuer(window);
    this.size = window.size;
    this.minDisplacement = window.isDynamic() ? Long.MIN_VALUE : 0;
  }

  void putScalar(int rank, long displacement, Element element, long bits) {
    if (checkTarget(rank, displacement)) {
      issuer.put(window.access(rank), displacement, element, bits);
    }
  }

  long getScalar(int rank, long displacement, Element element) {
    return checkTarget(rank, displacement)
        ? issuer.get(window.access(rank), displacement, element)
        : 0;
  }

  long updateScalar(
      int rank, long displacement, Element element, Op op, long bits, boolean fetches) {
    boolean real = checkTarget(rank, displacement, op, fetches);
    Checks.opSuits(op, element);
    return real ? issuer.update(window.access(rank), displacement, element, op, bits, fetches) : 0;
  }

  long swapScalar(int rank, long displacement, Element element, long expected, long value) {
    return checkTarget(rank, displacement)
        ? issuer.swap(window.access(rank), displacement, element, expected, value, null)
        : 0;
  }

  void swap(
      int rank,
      long displacement,
      MemorySegment expected,
      MemorySegment value,
      MemorySegment result,
      Datatype type) {
    boolean real = checkTarget(rank, displacement);
    TypeMap map = Checks.type(type, "type");
    Element element = Checks.predefined(map);
    if (!Ops.allowsCompareAndSwap(element)) {
      throw new RmaException(ErrorClass.TYPE, "compare-and-swap is not defined for " + element);
    }
    if (real) {
      int width = element.width();
      long old = Ops.load(Checks.buffer(expected, map.layout(), "expected value", false), 0, width);
      long bits = Ops.load(Checks.buffer(value, map.layout(), "new value", false), 0, width);
      issuer.swap(
          window.access(rank),
          displacement,
          element,
          old,
          bits,
          Checks.buffer(result, map.layout(), "result", true));
    }
  }

  Work put(int rank, long displacement, MemorySegment source, boolean request) {
    if (!checkTarget(rank, displacement)) {
      return PendingRequest.DONE;
    }
    Checks.buffer(source, "source", false);
    if (!request && issuer.tryPut(window.access(rank), displacement, source)) {
      return PendingRequest.DONE;
    }
    Layout all = Layout.block(source.byteSize());
    return issue(
        Frame.PUT,
        Op.REPLACE,
        Element.BYTE,
        rank,
        displacement,
        all,
        source,
        all,
        null,
        null,
        request);
  }

  Work put(
      int rank,
      long displacement,
      Datatype targetType,
      @Nullable MemorySegment source,
      Datatype sourceType,
      boolean request) {
    boolean real = checkTarget(rank, displacement);
    Layout from = Checks.type(sourceType, "source type").layout();
    Layout target = Checks.writtenType(targetType, "target type").layout();
    return real
        ? issue(
            Frame.PUT,
            Op.REPLACE,
            Element.BYTE,
            rank,
            displacement,
            target,
            source,
            from,
            null,
            null,
            request)
        : PendingRequest.DONE;
  }

  Work get(int rank, long displacement, MemorySegment destination, boolean request) {
    if (!checkTarget(rank, displacement)) {
      return PendingRequest.DONE;
    }
    Checks.buffer(destination, "destination", destination == null || destination.byteSize() > 0);
    if (!request && issuer.tryGet(window.access(rank), displacement, destination)) {
      return PendingRequest.DONE;
    }
    Layout all = Layout.block(destination.byteSize());
    return issue(
        Frame.GET,
        Op.NO_OP,
        Element.BYTE,
        rank,
        displacement,
        all,
        null,
        null,
        destination,
        all,
        request);
  }

  Work get(
      int rank,
      long displacement,
      Datatype targetType,
      @Nullable MemorySegment destination,
      Datatype destinationType,
      boolean request) {
    boolean real = checkTarget(rank, displacement);
    Layout into = Checks.writtenType(destinationType, "destination type").layout();
    Layout target = Checks.type(targetType, "target type").layout();
    return real
        ? issue(
            Frame.GET,
            Op.NO_OP,
            Element.BYTE,
            rank,
            displacement,
            target,
            null,
            null,
            destination,
            into,
            request)
        : PendingRequest.DONE;
  }

  /** Accumulates whole buffers of a predefined type, or the first element of each. */
  Work accumulate(
      int rank,
      long displacement,
      @Nullable MemorySegment source,
      @Nullable MemorySegment result,
      Datatype type,
      Op op,
      Form form) {
    boolean real = checkTarget(rank, displacement, op, form.fetches);
    TypeMap map = Checks.type(type, "type");
    Element element = Checks.predefined(map);
    MemorySegment measure = form.fetches ? result : source;
    if (form == Form.FETCH_ONE || measure == null || measure.byteSize() > 0) {
      Checks.opSuits(op, element);
    }
    if (!real) {
      return PendingRequest.DONE;
    }
    Layout from = op == Op.NO_OP ? null : extent(source, "source", map, form);
    Layout into = form.fetches ? extent(result, "result", map, form) : null;
    Layout target = into != null ? into : Checks.given(from, ErrorClass.BUFFER, "source");
    return issue(
        form.kind,
        op,
        element,
        rank,
        displacement,
        target,
        source,
        from,
        result,
        into,
        form.request);
  }

  Work accumulate(
      int rank,
      long displacement,
      Datatype targetType,
      @Nullable MemorySegment source,
      @Nullable Datatype sourceType,
      @Nullable MemorySegment result,
      @Nullable Datatype resultType,
      Op op,
      Form form) {
    boolean real = checkTarget(rank, displacement, op, form.fetches);
    TypeMap from = op == Op.NO_OP ? null : Checks.type(sourceType, "source type");
    TypeMap into = form.fetches ? Checks.writtenType(resultType, "result type") : null;
    TypeMap target = Checks.writtenType(targetType, "target type");
    Element element = Element.BYTE;
    if (target.layout().size() > 0
        && (form.fetches || (from != null && from.layout().size() > 0))) {
      element = commonElement(target, from, into);
      Checks.opSuits(op, element);
    }
    if (!real) {
      return PendingRequest.DONE;
    }
    return issue(
        form.kind,
        op,
        element,
        rank,
        displacement,
        target.layout(),
        source,
        from == null ? null : from.layout(),
        result,
        into == null ? null : into.layout(),
        form.request);
  }

  /** The calls of the accumulate family that take buffers. */
  enum Form {
    ACCUMULATE(false, false),
    ACCUMULATE_REQUEST(false, true),
    FETCH(true, false),
    FETCH_REQUEST(true, true),
    FETCH_ONE(true, false);

    final boolean fetches;
    final boolean request;
    final int kind;

    Form(boolean fetches, boolean request) {
      this.fetches = fetches;
      this.request = request;
      this.kind = fetches ? Frame.FETCH : Frame.ACCUMULATE;
    }
  }

  private static Layout extent(
      @Nullable MemorySegment buffer, String role, TypeMap type, Form form) {
    return form == Form.FETCH_ONE
        ? type.layout()
        : Checks.filling(Checks.buffer(buffer, role, false), type);
  }

  private static Element commonElement(
      TypeMap target, @Nullable TypeMap source, @Nullable TypeMap result) {
    Element element = target.element();
    TypeMap other = differs(source, element) ? source : differs(result, element) ? result : null;
    if (element == null || other != null) {
      throw new RmaException(
          ErrorClass.TYPE,
          "all types must be built from the same predefined type, but the target's is "
              + target
              + (other == null ? "" : " and another is " + other));
    }
    return element;
  }

  private static boolean differs(@Nullable TypeMap type, @Nullable Element element) {
    return type != null && type.layout().size() > 0 && type.element() != element;
  }

  private Work issue(
      int kind,
      Op op,
      Element element,
      int rank,
      long displacement,
      Layout target,
      @Nullable MemorySegment source,
      @Nullable Layout from,
      @Nullable MemorySegment result,
      @Nullable Layout into,
      boolean request) {
    long sourceBytes = from == null ? 0 : from.size();
    MemorySegment read =
        from == null || sourceBytes == 0 ? null : Checks.buffer(source, from, "source", false);
    MemorySegment written =
        into == null || target.size() == 0 || into.size() == 0
            ? null
            : Checks.buffer(result, into, kind == Frame.GET ? "destination" : "result", true);
    Checks.fits(sourceBytes, target.size());
    if (into != null) {
      Checks.fits(target.size(), into.size());
    }
    var operation =
        new Operation(
            kind, op, element, target, span(read, from), sourceBytes, span(written, into));
    return issuer.issue(
        window.access(rank),
        displacement,
        operation,
        isConfined(read),
        isConfined(written),
        request);
  }

  private static @Nullable Span span(@Nullable MemorySegment buffer, @Nullable Layout layout) {
    return buffer == null || layout == null ? null : Span.of(buffer, 0, layout);
  }

  private static boolean isConfined(@Nullable MemorySegment buffer) {
    return buffer != null && Checks.isConfined(buffer);
  }

  /** Returns false for PROC_NULL. */
  boolean checkTarget(int rank, long displacement) {
    window.checkLive();
    boolean real = Checks.target(rank, size);
    checkDisplacement(displacement);
    return real;
  }

  private boolean checkTarget(int rank, long displacement, Op op, boolean fetches) {
    window.checkLive();
    boolean real = Checks.target(rank, size);
    if (Checks.given(op, ErrorClass.OP, "op") == Op.NO_OP && !fetches) {
      throw new RmaException(ErrorClass.OP, "NO_OP is only for the calls that fetch");
    }
    checkDisplacement(displacement);
    return real;
  }

  private void checkDisplacement(long displacement) {
    if (displacement < minDisplacement) {
      throw new RmaException(ErrorClass.DISP, "the displacement " + displacement + " is negative");
    }
  }
}
