package dev.oriel.rma;

import dev.oriel.Op;
import dev.oriel.check.Loan;
import dev.oriel.check.Loans;
import dev.oriel.epoch.Access;
import dev.oriel.layout.Element;
import dev.oriel.layout.Layout;
import dev.oriel.memory.Span;
import dev.oriel.origin.Operation;
import dev.oriel.request.Work;
import dev.oriel.support.Checks;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Keeps an operation's buffers until it is complete, however soon the route behind is done with
 * them. A confined buffer is not kept, since its call waits on every transport.
 */
record LateRoute(Route route, Access access, Loans loans, IntConsumer awaitResults)
    implements Route {
  @Override
  public void put(long displacement, Element element, long bits) {
    route.put(displacement, element, bits);
  }

  @Override
  public long get(long displacement, Element element) {
    return route.get(displacement, element);
  }

  @Override
  public long update(long displacement, Element element, Op op, long bits, boolean fetches) {
    return route.update(displacement, element, op, bits, fetches);
  }

  @Override
  public long swap(
      long displacement,
      Element element,
      long expected,
      long value,
      @Nullable MemorySegment result) {
    if (result == null || Checks.isConfined(result)) {
      return route.swap(displacement, element, expected, value, result);
    }
    MemorySegment standIn = Loan.standIn(element.width());
    var lent = List.of(Loan.ofResult(Span.from(0, result), element.width(), standIn));
    loans.checkFree(lent);
    long old = route.swap(displacement, element, expected, value, standIn);
    loans.add(access.rank(), lent, access.part() != null);
    return old;
  }

  @Override
  public boolean copy(long displacement, MemorySegment buffer, boolean puts, boolean request) {
    return false;
  }

  @Override
  public Work transfer(long displacement, Operation given, boolean request) {
    if (given.confinedResult()) {
      return route.transfer(displacement, given, request);
    }
    var lent = new ArrayList<Loan>();
    if (given.source() != null && !given.confinedSource()) {
      lent.add(Loan.ofSource(given.source(), given.sourceBytes()));
    }
    Span result = given.result();
    if (result != null) {
      MemorySegment standIn = Loan.standIn(given.length());
      lent.add(Loan.ofResult(result, given.length(), standIn));
      result = Span.of(standIn, 0, Layout.block(given.length()));
    }
    loans.checkFree(lent);
    var operation =
        new Operation(
            given.kind(),
            given.op(),
            given.element(),
            given.target(),
            given.source(),
            given.sourceBytes(),
            result,
            given.confinedSource(),
            false);
    Work work = route.transfer(displacement, operation, request);
    loans.add(access.rank(), lent, access.part() != null);
    return request ? Work.Watched.of(work, () -> loans.end(access.rank(), lent)) : work;
  }

  /** The target may read a result that lies in the window as soon as it has the signal. */
  @Override
  public void signal(long counter) {
    Loans.Batch batch = loans.completing(access.rank());
    batch.endEarly(awaitResults);
    batch.throwMisuse();
    route.signal(counter);
  }
}
