package dev.oriel;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** The epochs of {@link Epoch#inRankOrder}. A loop, since nesting thousands overflows the stack. */
final class OrderedLocks implements Epoch {
  private final List<Epoch> epochs = new ArrayList<>();

  private OrderedLocks() {}

  static Epoch take(@Nullable IntFunction<Epoch> lock, int @Nullable [] ranks) {
    if (lock == null || ranks == null) {
      String missing = lock == null ? "lock function" : "list of ranks";
      throw new RmaException(ErrorClass.ARG, "inRankOrder: the " + missing + " is null");
    }
    var locks = new OrderedLocks();
    try {
      for (int rank : Arrays.stream(ranks).sorted().distinct().toArray()) {
        locks.epochs.add(lock.apply(rank));
      }
    } catch (RuntimeException | Error e) {
      locks.endAll().forEach(e::addSuppressed);
      throw e;
    }
    return locks;
  }

  @Override
  public void close() {
    List<RuntimeException> failures = endAll();
    if (!failures.isEmpty()) {
      RuntimeException first = failures.removeFirst();
      failures.forEach(first::addSuppressed);
      throw first;
    }
  }

  private List<RuntimeException> endAll() {
    List<RuntimeException> failures = new ArrayList<>();
    for (Epoch epoch : epochs.reversed()) {
      try {
        epoch.close();
      } catch (RuntimeException e) {
        failures.add(e);
      }
    }
    return failures;
  }
}
