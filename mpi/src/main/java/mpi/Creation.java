package mpi;

import dev.oriel.Communicator;
import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.Window;
import java.lang.foreign.MemorySegment;
import java.nio.Buffer;
import java.util.BitSet;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A window that has just been made from a constructor's arguments.
 *
 * @param base the program's own buffer, if the window is over that
 * @param reversed the ranks whose buffer is in the other byte order
 */
record Creation(Window window, @Nullable Buffer base, BitSet reversed) {
  private static final int FINE = -1;
  private static final int REVERSED = -2;

  static Creation over(@Nullable Buffer base, int size, int unit, Info info, Comm comm)
      throws MPIException {
    return make(
        comm,
        base,
        size > 0 && base != null && Buffers.isReversed(base),
        () -> {
          dev.oriel.Info hints = Info.orEmpty(info);
          MemorySegment memory = Buffers.exposed(base, size, false);
          int unitBytes = unitBytes(unit, base);
          return ranks -> ranks.createWindow(memory, unitBytes, hints);
        });
  }

  static Creation allocated(
      int size, int unit, Info info, Comm comm, @Nullable Buffer like, int flavor)
      throws MPIException {
    return make(
        comm,
        null,
        false,
        () -> {
          dev.oriel.Info hints = Info.orEmpty(info);
          if (size < 0) {
            throw new RmaException(ErrorClass.SIZE, "the size " + size + " is negative");
          }
          long bytes = (long) size * Buffers.elementBytes(like);
          int unitBytes = unitBytes(unit, like);
          return switch (flavor) {
            case Win.FLAVOR_PRIVATE -> ranks -> ranks.allocateWindow(bytes, unitBytes, hints);
            case Win.FLAVOR_SHARED -> ranks -> ranks.allocateSharedWindow(bytes, unitBytes, hints);
            default ->
                throw new RmaException(
                    ErrorClass.RMA_FLAVOR, flavor + " is neither FLAVOR_PRIVATE nor FLAVOR_SHARED");
          };
        });
  }

  static Creation dynamic(Info info, Comm comm) throws MPIException {
    return make(
        comm,
        null,
        false,
        () -> {
          dev.oriel.Info hints = Info.orEmpty(info);
          return ranks -> ranks.createDynamicWindow(hints);
        });
  }

  /** The ranks first tell each other what their checks found, so that all fail or none (W13). */
  @SuppressWarnings("EnumOrdinal") // All ranks run the same version.
  private static Creation make(
      Comm comm,
      @Nullable Buffer base,
      boolean isReversed,
      Supplier<Function<Communicator, Window>> checks)
      throws MPIException {
    Comm parent = Comm.given(comm);
    return parent.call(
        () -> {
          Communicator ranks = parent.live();
          Function<Communicator, Window> maker;
          try {
            maker = checks.get();
          } catch (RmaException e) {
            // A fatal handler must show the cause before the others can report its effect.
            if (parent.handler.equals(Errhandler.RETURN)) {
              Profiling.unseen(() -> ranks.allGather(e.errorClass().ordinal()));
            }
            throw e;
          }
          long[] findings = Profiling.unseen(() -> ranks.allGather(isReversed ? REVERSED : FINE));
          var reversed = new BitSet();
          for (int rank = 0; rank < findings.length; rank++) {
            if (findings[rank] >= 0) {
              throw new RmaException(
                  ErrorClass.values()[(int) findings[rank]],
                  "rank " + rank + " could not make its part of the window");
            }
            reversed.set(rank, findings[rank] == REVERSED);
          }
          return new Creation(maker.apply(ranks), base, reversed);
        });
  }

  private static int unitBytes(int unit, @Nullable Buffer like) {
    int most = Integer.MAX_VALUE / Buffers.elementBytes(like);
    if (unit <= 0 || unit > most) {
      throw new RmaException(
          ErrorClass.DISP, "the displacement unit " + unit + " is not from 1 to " + most);
    }
    return unit * Buffers.elementBytes(like);
  }
}
