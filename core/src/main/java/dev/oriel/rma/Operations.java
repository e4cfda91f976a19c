package dev.oriel.rma;

import dev.oriel.Datatype;
import dev.oriel.ErrorClass;
import dev.oriel.Op;
import dev.oriel.RmaException;
import dev.oriel.epoch.Access;
import dev.oriel.layout.Element;
import dev.oriel.layout.Layout;
import dev.oriel.layout.TypeMap;
import dev.oriel.membership.Membership;
import dev.oriel.memory.Ops;
import dev.oriel.memory.Span;
import dev.oriel.origin.Operation;
import dev.oriel.progress.Engine;
import dev.oriel.progress.Links;
import dev.oriel.progress.TimeLimit;
import dev.oriel.request.Work;
import dev.oriel.support.Checks;
import dev.oriel.window.WindowOrigin;
import dev.oriel.wire.Frame;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Checks the arguments of a window's operations, in the order of the rules: window, rank, op,
 * displacement, datatypes, their agreement, the exit for PROC_NULL, buffers. Then it gives each to
 * its target's {@link Route}.
 */
public final class Operations {
  private final Engine engine;
  private final OperationCounters counters;
  private final WindowOrigin window;
  private final Function<Access, Route> newRoute;
  private final @Nullable Route[] routes;

  public Operations(
      Engine engine,
      Links links,
      Membership membership,
      Staging staging,
      OperationCounters counters,
      WindowOrigin window) {
    this.engine = engine;
    this.counters = counters;
    this.window = window;
    routes = new Route[window.size];
    newRoute =
        access ->
            access.part() != null
                ? new MappedRoute(engine, links, membership, counters, window, access)
                : new RemoteRoute(engine, links, staging, counters, window, access);
  }

  /** Lets go of the parts, once the window has ended. */
  public void forgetRoutes() {
    Arrays.fill(routes, null);
  }

  /** A route never changes, so threads that race to make one need no lock. */
  private Route route(int rank) {
    Route route = routes[rank];
    if (route == null) {
      route = newRoute.apply(window.access(rank));
      routes[rank] = route;
    }
    return route;
  }

  /** Returns null for PROC_NULL. A route that is known checks the window itself. */
  private @Nullable Route checkedRoute(int rank, long displacement) {
    Route route = rank >= 0 && rank < routes.length && displacement >= 0 ? routes[rank] : null;
    return route != null ? route : window.checkTarget(rank, displacement) ? route(rank) : null;
  }

  /** Like the next three, this takes an {@code INT}, a {@code LONG} or a {@code DOUBLE}. */
  public void putScalar(int rank, long displacement, Element element, long bits) {
    Route route = checkedRoute(rank, displacement);
    if (route != null) {
      route.put(displacement, element, bits);
    }
  }

  public long getScalar(int rank, long displacement, Element element) {
    Route route = checkedRoute(rank, displacement);
    return route == null ? 0 : route.get(displacement, element);
  }

  public long updateScalar(
      int rank, long displacement, Element element, Op op, long bits, boolean fetches) {
    if (op != Op.SUM) {
      checkTarget(rank, displacement, op, fetches);
      Checks.opSuits(op, element);
    }
    Route route = checkedRoute(rank, displacement);
    return route == null ? 0 : route.update(displacement, element, op, bits, fetches);
  }

  public long swapScalar(int rank, long displacement, Element element, long expected, long value) {
    Route route = checkedRoute(rank, displacement);
    return route == null ? 0 : route.swap(displacement, element, expected, value, null);
  }

  public void signal(int rank, long counter) {
    if (window.checkTarget(rank, counter)) {
      route(rank).signal(counter);
    }
  }

  public void putWithSignal(int rank, long displacement, MemorySegment source, long counter) {
    if (window.checkTarget(rank, counter)) {
      // A counter that is out of range must not let the data through.
      window.access(rank).offset(counter, 0, Long.BYTES);
    }
    put(rank, displacement, source, false);
    try {
      signal(rank, counter);
    } catch (RmaException e) {
      throw TimeLimit.inDoubt(e, "the put is still under way, and no signal follows it");
    }
  }

  public void swap(
      int rank,
      long displacement,
      MemorySegment expected,
      MemorySegment value,
      MemorySegment result,
      Datatype type) {
    boolean real = window.checkTarget(rank, displacement);
    TypeMap map = Checks.type(type, "type");
    Element element = Checks.predefined(map);
    if (!Ops.allowsCompareAndSwap(element)) {
      throw new RmaException(ErrorClass.TYPE, "compare-and-swap is not defined for " + element);
    }
    if (real) {
      int width = element.width();
      long old = Ops.load(Checks.buffer(expected, map.layout(), "expected value", false), 0, width);
      long bits = Ops.load(Checks.buffer(value, map.layout(), "new value", false), 0, width);
      route(rank)
          .swap(
              displacement,
              element,
              old,
              bits,
              Checks.buffer(result, map.layout(), "result", true));
    }
  }

  public Work put(int rank, long displacement, MemorySegment source, boolean request) {
    if (!window.checkTarget(rank, displacement)) {
      return Work.DONE;
    }
    Checks.buffer(source, "source", false);
    if (!request && source.byteSize() > 0 && route(rank).copy(displacement, source, true)) {
      return Work.DONE;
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

  public Work put(
      int rank,
      long displacement,
      Datatype targetType,
      @Nullable MemorySegment source,
      Datatype sourceType,
      boolean request) {
    boolean real = window.checkTarget(rank, displacement);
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
        : Work.DONE;
  }

  public Work get(int rank, long displacement, MemorySegment destination, boolean request) {
    if (!window.checkTarget(rank, displacement)) {
      return Work.DONE;
    }
    Checks.buffer(destination, "destination", destination == null || destination.byteSize() > 0);
    if (!request
        && destination.byteSize() > 0
        && route(rank).copy(displacement, destination, false)) {
      return Work.DONE;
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

  public Work get(
      int rank,
      long displacement,
      Datatype targetType,
      @Nullable MemorySegment destination,
      Datatype destinationType,
      boolean request) {
    boolean real = window.checkTarget(rank, displacement);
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
        : Work.DONE;
  }

  /** Accumulates whole buffers of a predefined type, or the first element of each. */
  public Work accumulate(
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
      return Work.DONE;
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

  public Work accumulate(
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
      return Work.DONE;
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
  public enum Form {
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
            kind,
            op,
            element,
            target,
            span(read, from),
            sourceBytes,
            span(written, into),
            isConfined(read),
            isConfined(written));
    if (operation.length() > 0) {
      return route(rank).transfer(displacement, operation, request);
    }
    engine.locked(() -> window.checkEpoch(window.accessLocked(rank), request));
    counters.add(0);
    return Work.DONE;
  }

  private static @Nullable Span span(@Nullable MemorySegment buffer, @Nullable Layout layout) {
    return buffer == null || layout == null ? null : Span.of(buffer, 0, layout);
  }

  private static boolean isConfined(@Nullable MemorySegment buffer) {
    return buffer != null && Checks.isConfined(buffer);
  }

  private boolean checkTarget(int rank, long displacement, Op op, boolean fetches) {
    window.checkTarget(rank);
    if (Checks.given(op, ErrorClass.OP, "op") == Op.NO_OP && !fetches) {
      throw new RmaException(ErrorClass.OP, "NO_OP is only for the calls that fetch");
    }
    return window.checkTarget(rank, displacement);
  }
}
