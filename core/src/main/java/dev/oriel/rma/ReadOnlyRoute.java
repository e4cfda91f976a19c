package dev.oriel.rma;

import dev.oriel.ErrorClass;
import dev.oriel.Op;
import dev.oriel.RmaException;
import dev.oriel.layout.Element;
import dev.oriel.origin.Operation;
import dev.oriel.request.Work;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** Refuses an operation that could change the part, and gives any other to the route behind. */
record ReadOnlyRoute(Route route) implements Route {
  @Override
  public void put(long displacement, Element element, long bits) {
    throw refusal();
  }

  @Override
  public long get(long displacement, Element element) {
    return route.get(displacement, element);
  }

  @Override
  public long update(long displacement, Element element, Op op, long bits, boolean fetches) {
    refuseUnless(op == Op.NO_OP);
    return route.update(displacement, element, op, bits, fetches);
  }

  @Override
  public long swap(
      long displacement,
      Element element,
      long expected,
      long value,
      @Nullable MemorySegment result) {
    throw refusal();
  }

  @Override
  public boolean copy(long displacement, MemorySegment buffer, boolean puts, boolean request) {
    refuseUnless(!puts);
    return route.copy(displacement, buffer, puts, request);
  }

  @Override
  public Work transfer(long displacement, Operation operation, boolean request) {
    refuseUnless(operation.op() == Op.NO_OP);
    return route.transfer(displacement, operation, request);
  }

  @Override
  public void signal(long counter) {
    throw refusal();
  }

  private static void refuseUnless(boolean reads) {
    if (!reads) {
      throw refusal();
    }
  }

  private static RmaException refusal() {
    return new RmaException(
        ErrorClass.ACCESS, "a read-only handle only gets, or fetches with NO_OP");
  }
}
