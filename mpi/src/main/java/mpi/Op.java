package mpi;

import org.jspecify.annotations.Nullable;

/** How an accumulate or a reduction combines elements: one of the constants of {@link MPI}. */
public final class Op {
  private final dev.oriel.Op op;

  Op(dev.oriel.Op op) {
    this.op = op;
  }

  /** Null stays null, for Oriel to refuse in its turn. */
  @SuppressWarnings("NullAway")
  static dev.oriel.Op of(@Nullable Op op) {
    return op == null ? null : op.op;
  }

  /** Returns the constant's name. */
  @Override
  public String toString() {
    return op.name();
  }
}
