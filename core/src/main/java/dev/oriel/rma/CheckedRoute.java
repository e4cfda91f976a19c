package dev.oriel.rma;

import dev.oriel.Op;
import dev.oriel.check.Conflicts;
import dev.oriel.check.Use;
import dev.oriel.epoch.Access;
import dev.oriel.layout.Element;
import dev.oriel.layout.Layout;
import dev.oriel.origin.Operation;
import dev.oriel.progress.Engine;
import dev.oriel.request.Work;
import dev.oriel.support.Checks;
import dev.oriel.window.WindowOrigin;
import dev.oriel.wire.Frame;
import java.lang.foreign.MemorySegment;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** Refuses an operation that conflicts with another, and gives any other to the route behind. */
record CheckedRoute(
    Route route, Engine engine, WindowOrigin window, Access access, Conflicts conflicts)
    implements Route {
  @Override
  public void put(long displacement, Element element, long bits) {
    var _ = issue(Use.PUT, displacement, element, false);
    route.put(displacement, element, bits);
  }

  @Override
  public long get(long displacement, Element element) {
    return fetch(Use.GET, displacement, element, () -> route.get(displacement, element));
  }

  @Override
  public long update(long displacement, Element element, Op op, long bits, boolean fetches) {
    LongSupplier update = () -> route.update(displacement, element, op, bits, fetches);
    if (fetches) {
      return fetch(fetching(op), displacement, element, update);
    }
    var _ = issue(Use.ACCUMULATE, displacement, element, false);
    return update.getAsLong();
  }

  @Override
  public long swap(
      long displacement,
      Element element,
      long expected,
      long value,
      @Nullable MemorySegment result) {
    LongSupplier swap = () -> route.swap(displacement, element, expected, value, result);
    if (result == null || Checks.isConfined(result)) {
      return fetch(Use.FETCH, displacement, element, swap);
    }
    var _ = issue(Use.FETCH, displacement, element, false);
    return swap.getAsLong();
  }

  @Override
  public boolean copy(long displacement, MemorySegment buffer, boolean puts, boolean request) {
    return false;
  }

  @Override
  public Work transfer(long displacement, Operation operation, boolean request) {
    Use use =
        switch (operation.kind()) {
          case Frame.GET -> Use.GET;
          case Frame.PUT -> Use.PUT;
          case Frame.ACCUMULATE -> Use.ACCUMULATE;
          default -> fetching(operation.op());
        };
    boolean waits = operation.confinedResult();
    Runnable onResult = issue(use, displacement, operation.target(), operation.length(), waits);
    Work work = route.transfer(displacement, operation, request);
    if (waits) {
      onResult.run();
    }
    return request && !waits ? Work.Watched.of(work, onResult) : work;
  }

  @Override
  public void signal(long counter) {
    var _ = issue(Use.ACCUMULATE, counter, Element.LONG, false);
    boolean results = conflicts.completing(access.rank(), Use.ALL);
    route.signal(counter);
    conflicts.completed(results);
  }

  private static Use fetching(Op op) {
    return op == Op.NO_OP ? Use.PEEK : Use.FETCH;
  }

  private long fetch(Use use, long displacement, Element element, LongSupplier call) {
    Runnable onResult = issue(use, displacement, element, true);
    long value = call.getAsLong();
    onResult.run();
    return value;
  }

  private Runnable issue(Use use, long displacement, Element element, boolean waits) {
    return issue(use, displacement, Layout.block(element.width()), element.width(), waits);
  }

  /** An operation that its epoch or its range refuses must not enter the ledger. */
  private Runnable issue(Use use, long displacement, Layout layout, long length, boolean waits) {
    long offset = engine.get(() -> window.admit(access, displacement, layout.low(), layout.high()));
    return conflicts.issue(access.rank(), use, offset, layout, length, waits);
  }
}
