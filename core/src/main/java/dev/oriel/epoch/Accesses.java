package dev.oriel.epoch;

import dev.oriel.origin.Origin;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** One window's accesses by rank. Each is made on first use, and lasts as long as the window. */
public final class Accesses {
  private final Origin origin;
  private final LazyLocks lazyLocks;
  private final IntFunction<TargetBounds.Destination> destinations;
  private final @Nullable Access[] byRank;
  private final List<Access> mapped = new ArrayList<>();

  public Accesses(
      Origin origin,
      LazyLocks lazyLocks,
      int size,
      IntFunction<TargetBounds.Destination> destinations) {
    this.origin = origin;
    this.lazyLocks = lazyLocks;
    this.destinations = destinations;
    this.byRank = new Access[size];
  }

  /** Returns the access to a rank, if that is valid and has been used before. Needs no lock. */
  public @Nullable Access existing(int rank) {
    return rank >= 0 && rank < byRank.length ? byRank[rank] : null;
  }

  public int size() {
    return byRank.length;
  }

  public TargetBounds.Destination destination(int rank) {
    return destinations.apply(rank);
  }

  public LazyLocks lazyLocks() {
    return lazyLocks;
  }

  public boolean owns(Access access) {
    return existing(access.rank()) == access;
  }

  public Access create(int rank) {
    var access = new Access(origin, lazyLocks, rank, destinations.apply(rank));
    if (access.part() != null) {
      mapped.add(access);
    }
    byRank[rank] = access;
    return access;
  }

  public void forEach(Consumer<Access> action) {
    for (Access access : byRank) {
      if (access != null) {
        action.accept(access);
      }
    }
  }

  /** Forgets them all, once the window has been released. */
  public void clear() {
    Arrays.fill(byRank, null);
    mapped.clear();
  }

  /** Returns a live view of those whose parts this process maps. */
  List<Access> mapped() {
    return mapped;
  }
}
