package mpi;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import org.jspecify.annotations.Nullable;

/** How elements are combined: one of the constants of {@link MPI}, or a function for reductions. */
public final class Op implements Freeable {
  private final dev.oriel.@Nullable Op predefined;
  private final boolean commutative;
  private volatile @Nullable UserFunction function;

  Op(dev.oriel.Op predefined) {
    this.predefined = predefined;
    commutative = predefined != dev.oriel.Op.REPLACE && predefined != dev.oriel.Op.NO_OP;
  }

  /**
   * Makes an op from a function, which must be associative. Ranks are combined in their order,
   * whether it commutes or not. Windows refuse such an op.
   */
  public Op(UserFunction function, boolean commutative) {
    predefined = null;
    this.function = function;
    this.commutative = commutative;
  }

  /** Returns whether the order of the operands is said not to matter. */
  public boolean isCommutative() {
    return commutative;
  }

  /** Makes this a null handle. Reductions under way go on. */
  @Override
  public void free() throws MPIException {
    if (function == null) {
      String reason =
          isNull() ? "the op has been freed" : "the predefined " + this + " cannot be freed";
      throw MPI.COMM_WORLD.fail(new RmaException(ErrorClass.OP, reason));
    }
    function = null;
  }

  /** Returns whether the op has been freed. */
  public boolean isNull() {
    return predefined == null && function == null;
  }

  /** Returns a predefined op. Any other is null, for Oriel to refuse in its turn. */
  @SuppressWarnings("NullAway")
  static dev.oriel.Op of(@Nullable Op op) {
    return op == null ? null : op.predefined;
  }

  /** Returns why a window refuses an op that is there, or null. */
  static @Nullable String fault(@Nullable Op op) {
    return op == null || op.predefined != null
        ? null
        : "an op of the program's own serves only in reductions";
  }

  /** Returns the function of an op that is not predefined, or refuses it. */
  static UserFunction functionOf(@Nullable Op op) {
    UserFunction function = op == null ? null : op.function;
    if (function == null) {
      throw new RmaException(ErrorClass.OP, "the op is null or has been freed");
    }
    return function;
  }

  /** Returns a constant's name. */
  @Override
  public String toString() {
    return predefined != null ? predefined.name() : "an op of the program's own";
  }
}
