package mpi;

import org.jspecify.annotations.Nullable;

/** A count that may be too large for an int. */
@SuppressWarnings("ComparableType") // Programs are compiled against compareTo(Object).
public final class Count implements Comparable<Object> {
  private long count;

  /** Creates a holder of this count. */
  public Count(long count) {
    this.count = count;
  }

  /** Returns the count. */
  public long getCount() {
    return count;
  }

  /** Replaces the count. */
  public void setCount(long count) {
    this.count = count;
  }

  /** Orders by value. The other object must be a count too. */
  @Override
  public int compareTo(Object other) {
    return Long.compare(count, ((Count) other).count);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Count that && count == that.count;
  }

  @Override
  public int hashCode() {
    return Long.hashCode(count);
  }
}
