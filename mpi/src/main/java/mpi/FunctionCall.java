package mpi;

import dev.oriel.UserOp;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** Shows packed items to a {@link UserFunction} as their type lays them out. */
final class FunctionCall implements UserOp {
  private final UserFunction function;
  private final Datatype type;

  /** Taken now, since the program may free the type during a nonblocking call. */
  private final dev.oriel.Datatype item;

  private final boolean plain;

  FunctionCall(UserFunction function, Datatype type) {
    this.function = function;
    this.type = type;
    item = Datatype.committed(type);
    plain = Datatype.plainBytes(1, type) >= 0;
  }

  @Override
  public void combine(MemorySegment left, MemorySegment right, dev.oriel.Datatype unused) {
    int count = Math.toIntExact(right.byteSize() / item.size());
    if (plain) {
      call(left, right, count);
      return;
    }
    dev.oriel.Datatype items = item.contiguous(count);
    MemorySegment result = spread(items, right);
    call(spread(items, left), result, count);
    items.pack(result, right);
  }

  private static MemorySegment spread(dev.oriel.Datatype items, MemorySegment packed) {
    long bytes = Math.max(items.extent(), items.trueLowerBound() + items.trueExtent());
    MemorySegment spread = MemorySegment.ofArray(new byte[Math.toIntExact(bytes)]);
    items.unpack(packed, spread);
    return spread;
  }

  private void call(MemorySegment in, MemorySegment inOut, int count) {
    try {
      function.call(view(in), view(inOut), count, type);
    } catch (MPIException e) {
      throw new IllegalStateException(e.getMessage(), e);
    }
  }

  private static ByteBuffer view(MemorySegment memory) {
    return memory.asByteBuffer().order(ByteOrder.nativeOrder());
  }
}
