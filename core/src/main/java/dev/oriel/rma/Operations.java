package dev.oriel.rma;

import dev.oriel.Datatype;
import dev.oriel.ErrorClass;
import dev.oriel.Op;
import dev.oriel.RmaException;
import dev.oriel.check.Conflicts;
import dev.oriel.check.Loans;
import dev.oriel.epoch.Access;
import dev.oriel.jit.Outlined;
import dev.oriel.layout.Element;
import dev.oriel.layout.Layout;
import dev.oriel.layout.TypeMap;
import dev.oriel.memory.Ops;
import dev.oriel.memory.Span;
import dev.oriel.origin.Operation;
import dev.oriel.progress.Engine;
import dev.oriel.progress.TimeLimit;
import dev.oriel.request.Work;
import dev.oriel.support.Checks;
import dev.oriel.window.WindowOrigin;
import dev.oriel.wire.Frame;
import dev.oriel.wire.Limits;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.function.Function;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Checks the arguments of a window's operations, in the order of the rules: window, rank, op,
 * displacement, datatypes, their agreement, the exit for PROC_NULL, buffers. Then it gives each to
 * its target's {@link Route}.
 */
public final class Operations {
  public final TransactionCalls transactions;

  private final Engine engine;
  private final OperationCounters counters;
  private final WindowOrigin window;
  private Function<Access, Route> newRoute;
  private final @Nullable Route[] routes;

  public Operations(
      Engine engine, Staging staging, OperationCounters counters, WindowOrigin window) {

    this.engine = engine;
    this.counters = counters;
    this.window = window;
    transactions = new TransactionCalls(engine, counters, window);
    routes = new Route[window.size];
    newRoute =
        access ->
            access.part() != null
                ? new MappedRoute(engine, counters, window, access)
                : new RemoteRoute(engine, staging, counters, window, access);
  }

  /** Puts a {@link LateRoute} before every route. Like the next, it precedes any operation. */
  public void holdBuffers(Loans loans, IntConsumer awaitResults) {
    Function<Access, Route> behind = newRoute;
    newRoute = access -> new LateRoute(behind.apply(access), access, loans, awaitResults);
  }

  /** Puts a {@link CheckedRoute} before every route. */
  public void refuseConflicts(Conflicts conflicts) {
    transactions.onResults(() -> conflicts.completed(true));
    Function<Access, Route> behind = newRoute;
    newRoute = access -> new CheckedRoute(behind.apply(access), engine, window, access, conflicts);
  }

  /** Puts a {@link ReadOnlyRoute} before every route. */
  public void refuseWrites() {
    transactions.refuseUpdates();
    newRoute = newRoute.andThen(ReadOnlyRoute::new);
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
    whole(Form.PUT, rank, displacement, source, null, Datatype.BYTE, Op.REPLACE);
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

  /**
   * Issues an operation on whole buffers, which are null where the form has none. Those of an
   * accumulate hold a predefined type, and {@code FETCH_ONE} uses the first element of each.
   */
  @Outlined
  public Work whole(
      Form form,
      int rank,
      long displacement,
      @Nullable MemorySegment source,
      @Nullable MemorySegment result,
      Datatype type,
      Op op) {
    boolean real = checkTarget(rank, displacement, op, form.fetches);
    MemorySegment measure = form.fetches ? result : source;
    if (!form.combines) {
      return real ? copy(form, rank, displacement, measure, op) : Work.DONE;
    }
    TypeMap map = Checks.type(type, "type");
    Element element = Checks.predefined(map);
    if (form == Form.FETCH_ONE || measure == null || measure.byteSize() > 0) {
      Checks.opSuits(op, element);
    }
    if (!real) {
      return Work.DONE;
    }
    if (form == Form.FETCH_ONE && element.isScalar() && op != Op.NO_OP) {
      long bits =
          Ops.load(Checks.buffer(source, map.layout(), "source", false), 0, element.width());
      MemorySegment old = Checks.buffer(result, map.layout(), "result", true);
      if (route(rank).fetchInto(displacement, element, op, bits, old)) {
        return Work.DONE;
      }
    }
    Layout from = op == Op.NO_OP ? Layout.EMPTY : extent(source, "source", map, form);
    Layout into = form.fetches ? extent(result, "result", map, form) : Layout.EMPTY;
    var shape = new Shape(op, element, form.fetches ? into : from, from, into);
    return issue(form, rank, displacement, shape, source, result);
  }

  private Work copy(Form form, int rank, long displacement, @Nullable MemorySegment given, Op op) {
    boolean puts = !form.fetches;
    MemorySegment buffer =
        Checks.buffer(
            given,
            puts ? "source" : "destination",
            !puts && (given == null || given.byteSize() > 0));
    if (buffer.byteSize() > 0 && route(rank).copy(displacement, buffer, puts, form.request)) {
      return Work.DONE;
    }
    Layout all = Layout.block(buffer.byteSize());
    var shape =
        new Shape(op, Element.BYTE, all, puts ? all : Layout.EMPTY, puts ? Layout.EMPTY : all);
    return issue(form, rank, displacement, shape, buffer, buffer);
  }

  /** Issues an operation along datatypes. A buffer that the form lacks is {@code NONE}. */
  public Work typed(
      Form form,
      int rank,
      long displacement,
      Datatype targetType,
      Typed source,
      Typed result,
      Op op) {
    boolean real = checkTarget(rank, displacement, op, form.fetches);
    TypeMap from = op == Op.NO_OP ? null : Checks.type(source.type, "source type");
    TypeMap into =
        form.fetches
            ? Checks.writtenType(result.type, form.combines ? "result type" : "destination type")
            : null;
    TypeMap target =
        form.kind == Frame.GET
            ? Checks.type(targetType, "target type")
            : Checks.writtenType(targetType, "target type");
    Element element = Element.BYTE;
    if (form.combines && layout(target).size() > 0 && (form.fetches || layout(from).size() > 0)) {
      element = commonElement(target, from, into);
      Checks.opSuits(op, element);
    }
    if (window.isClient() && layout(target).nodes() > Limits.CLIENT_LAYOUT_NODES) {
      throw new RmaException(
          ErrorClass.TYPE,
          "the target type has about %d irregular blocks, and a client's must have fewer than %d"
              .formatted(layout(target).nodes(), Limits.CLIENT_LAYOUT_NODES));
    }
    var shape = new Shape(op, element, layout(target), layout(from), layout(into));
    return real ? issue(form, rank, displacement, shape, source.buffer, result.buffer) : Work.DONE;
  }

  /** One of the program's buffers, and the datatype that it gave with that. */
  public record Typed(@Nullable MemorySegment buffer, @Nullable Datatype type) {
    public static final Typed NONE = new Typed(null, null);
  }

  /** What an operation does, and to which bytes of the target, the source and the result. */
  private record Shape(Op op, Element element, Layout target, Layout from, Layout into) {}

  private static Layout layout(@Nullable TypeMap type) {
    return type == null ? Layout.EMPTY : type.layout();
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
      Form form,
      int rank,
      long displacement,
      Shape shape,
      @Nullable MemorySegment source,
      @Nullable MemorySegment result) {
    long sourceBytes = shape.from.size();
    MemorySegment read =
        sourceBytes == 0 ? null : Checks.buffer(source, shape.from, "source", false);
    MemorySegment written =
        shape.target.size() == 0 || shape.into.size() == 0
            ? null
            : Checks.buffer(result, shape.into, form.combines ? "result" : "destination", true);
    Checks.fits(sourceBytes, shape.target.size());
    if (form.fetches) {
      Checks.fits(shape.target.size(), shape.into.size());
    }
    var operation =
        new Operation(
            form.kind,
            shape.op,
            shape.element,
            shape.target,
            span(read, shape.from),
            sourceBytes,
            span(written, shape.into),
            isConfined(read),
            isConfined(written));
    if (operation.length() > 0) {
      return route(rank).transfer(displacement, operation, form.request);
    }
    engine.locked(() -> window.checkEpoch(window.accessLocked(rank)));
    counters.add(0);
    return Work.DONE;
  }

  private static @Nullable Span span(@Nullable MemorySegment buffer, Layout layout) {
    return buffer == null ? null : Span.of(buffer, 0, layout);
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
