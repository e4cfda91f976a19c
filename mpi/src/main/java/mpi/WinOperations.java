package mpi;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.Window;
import java.lang.foreign.MemorySegment;
import java.nio.Buffer;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/** The calls of a {@link Win} that move data. */
abstract class WinOperations extends WinEpochs {
  private final RecentView sources = new RecentView();
  private final RecentView destinations = new RecentView();

  /** The ranks whose part is a buffer in the other byte order, where nothing can be computed. */
  private final BitSet reversed;

  WinOperations(@Nullable Window window, BitSet reversed) {
    super(window);
    this.reversed = reversed;
  }

  /** Copies the origin buffer to the target (C1). */
  public void put(
      Buffer origin,
      int count,
      Datatype type,
      int rank,
      long disp,
      int targetCount,
      Datatype targetType)
      throws MPIException {
    try {
      Window live = live();
      MemorySegment plain = plain(sources, origin, count, type, targetCount, targetType);
      if (plain != null) {
        live.put(rank, disp, plain);
      } else {
        live.put(
            rank,
            disp,
            Datatype.times(targetCount, targetType),
            Buffers.orNull(origin, false),
            Datatype.times(count, type));
      }
    } catch (RmaException e) {
      throw fail(e, MPI.REPLACE, origin, type, null, targetType, targetType);
    }
  }

  /** Copies from the target to the origin buffer (C2). */
  public void get(
      Buffer origin,
      int count,
      Datatype type,
      int rank,
      long disp,
      int targetCount,
      Datatype targetType)
      throws MPIException {
    try {
      Window live = live();
      MemorySegment plain = plain(destinations, origin, count, type, targetCount, targetType);
      if (plain != null) {
        live.get(rank, disp, plain);
      } else {
        live.get(
            rank,
            disp,
            Datatype.times(targetCount, targetType),
            Buffers.orNull(origin, false),
            Datatype.times(count, type));
      }
    } catch (RmaException e) {
      throw fail(e, MPI.REPLACE, origin, type, null, targetType, targetType);
    }
  }

  /** Combines the origin buffer into the target, atomically for each element (C3). */
  public void accumulate(
      Buffer origin,
      int count,
      Datatype type,
      int rank,
      long disp,
      int targetCount,
      Datatype targetType,
      Op op)
      throws MPIException {
    try {
      live()
          .accumulate(
              rank,
              disp,
              target(rank, targetCount, targetType, op),
              Buffers.orNull(origin, computes(type, op)),
              Datatype.times(count, type),
              Op.of(op));
    } catch (RmaException e) {
      throw fail(e, op, origin, type, null, targetType, targetType);
    }
  }

  /** As {@code accumulate}, and fetches the old values. NO_OP ignores the origin (C4). */
  public void getAccumulate(
      @Nullable Buffer origin,
      int count,
      @Nullable Datatype type,
      Buffer result,
      int resultCount,
      Datatype resultType,
      int rank,
      long disp,
      int targetCount,
      Datatype targetType,
      Op op)
      throws MPIException {
    try {
      live()
          .getAccumulate(
              rank,
              disp,
              target(rank, targetCount, targetType, op),
              Buffers.orNull(origin, computes(type, op)),
              ignores(op) ? null : Datatype.times(count, type),
              Buffers.orNull(result, computes(resultType, op)),
              Datatype.times(resultCount, resultType),
              Op.of(op));
    } catch (RmaException e) {
      throw ignores(op)
          ? fail(e, op, null, resultType, result, resultType, targetType)
          : fail(e, op, origin, type, result, resultType, targetType);
    }
  }

  /** As {@code getAccumulate}, on one element of a predefined type (C5). */
  public void fetchAndOp(
      @Nullable Buffer origin, Buffer result, Datatype type, int rank, long disp, Op op)
      throws MPIException {
    try {
      live()
          .fetchAndOp(
              rank,
              disp,
              Buffers.orNull(origin, computes(type, op)),
              Buffers.orNull(result, computes(type, op)),
              target(rank, 1, type, op),
              Op.of(op));
    } catch (RmaException e) {
      throw fail(e, op, ignores(op) ? null : origin, type, result, type, type);
    }
  }

  /** Fetches one element, and replaces it with the origin if it equals {@code compare} (C6). */
  public void compareAndSwap(
      Buffer origin, Buffer compare, Buffer result, Datatype type, int rank, long disp)
      throws MPIException {
    try {
      live()
          .compareAndSwap(
              rank,
              disp,
              Buffers.orNull(compare, false),
              Buffers.orNull(origin, false),
              Buffers.orNull(result, false),
              Datatype.times(1, type));
    } catch (RmaException e) {
      throw fail(
          explained(e, ErrorClass.BUFFER, Buffers.fault(compare, false)),
          MPI.REPLACE,
          origin,
          type,
          result,
          type,
          type);
    }
  }

  /** As {@code put}, with a request (C7). */
  public Request rPut(
      Buffer origin,
      int count,
      Datatype type,
      int rank,
      long disp,
      int targetCount,
      Datatype targetType)
      throws MPIException {
    try {
      return request(
          live()
              .rput(
                  rank,
                  disp,
                  Datatype.times(targetCount, targetType),
                  Buffers.orNull(origin, false),
                  Datatype.times(count, type)));
    } catch (RmaException e) {
      throw fail(e, MPI.REPLACE, origin, type, null, targetType, targetType);
    }
  }

  /** As {@code get}, with a request (C8). */
  public Request rGet(
      Buffer origin,
      int count,
      Datatype type,
      int rank,
      long disp,
      int targetCount,
      Datatype targetType)
      throws MPIException {
    try {
      return request(
          live()
              .rget(
                  rank,
                  disp,
                  Datatype.times(targetCount, targetType),
                  Buffers.orNull(origin, false),
                  Datatype.times(count, type)));
    } catch (RmaException e) {
      throw fail(e, MPI.REPLACE, origin, type, null, targetType, targetType);
    }
  }

  /** As {@code accumulate}, with a request (C7). */
  public Request rAccumulate(
      Buffer origin,
      int count,
      Datatype type,
      int rank,
      long disp,
      int targetCount,
      Datatype targetType,
      Op op)
      throws MPIException {
    try {
      return request(
          live()
              .raccumulate(
                  rank,
                  disp,
                  target(rank, targetCount, targetType, op),
                  Buffers.orNull(origin, computes(type, op)),
                  Datatype.times(count, type),
                  Op.of(op)));
    } catch (RmaException e) {
      throw fail(e, op, origin, type, null, targetType, targetType);
    }
  }

  /** As {@code getAccumulate}, with a request (C8). */
  public Request rGetAccumulate(
      @Nullable Buffer origin,
      int count,
      @Nullable Datatype type,
      Buffer result,
      int resultCount,
      Datatype resultType,
      int rank,
      long disp,
      int targetCount,
      Datatype targetType,
      Op op)
      throws MPIException {
    try {
      return request(
          live()
              .rgetAccumulate(
                  rank,
                  disp,
                  target(rank, targetCount, targetType, op),
                  Buffers.orNull(origin, computes(type, op)),
                  ignores(op) ? null : Datatype.times(count, type),
                  Buffers.orNull(result, computes(resultType, op)),
                  Datatype.times(resultCount, resultType),
                  Op.of(op)));
    } catch (RmaException e) {
      throw ignores(op)
          ? fail(e, op, null, resultType, result, resultType, targetType)
          : fail(e, op, origin, type, result, resultType, targetType);
    }
  }

  final void forgetBuffers() {
    sources.forget();
    destinations.forget();
  }

  /** Returns the origin's bytes if both sides are one run of them and all is well, or else null. */
  private @Nullable MemorySegment plain(
      RecentView recent,
      Buffer origin,
      int count,
      Datatype type,
      int targetCount,
      Datatype targetType) {
    long bytes = Datatype.plainBytes(count, type);
    return bytes > 0 && bytes == Datatype.plainBytes(targetCount, targetType)
        ? recent.of(origin, bytes)
        : null;
  }

  private dev.oriel.Datatype target(int rank, int count, Datatype type, Op op) {
    dev.oriel.Datatype items = Datatype.times(count, type);
    if (items != null && computes(type, op) && count > 0 && rank >= 0 && reversed.get(rank)) {
      throw new RmaException(
          ErrorClass.BUFFER,
          "the byte order of the buffer that rank %d exposes is not the machine's; %s"
              .formatted(rank, Buffers.ORDER_ADVICE));
    }
    return items;
  }

  private Request request(dev.oriel.Request request) {
    return new Request(this, Flight.operation(request));
  }

  /** Returns whether byte order matters, which it does not while bytes are only moved. */
  private static boolean computes(@Nullable Datatype type, Op op) {
    return type != null && type.ordered && !MPI.REPLACE.equals(op) && !ignores(op);
  }

  private static boolean ignores(Op op) {
    return MPI.NO_OP.equals(op);
  }

  private MPIException fail(
      RmaException e,
      Op op,
      @Nullable Buffer origin,
      @Nullable Datatype type,
      @Nullable Buffer result,
      Datatype resultType,
      Datatype targetType) {
    RmaException error =
        explained(e, ErrorClass.BUFFER, Buffers.fault(result, computes(resultType, op)));
    error = explained(error, ErrorClass.BUFFER, Buffers.fault(origin, computes(type, op)));
    error = explained(error, ErrorClass.OP, Op.fault(op));
    for (Datatype used : new @Nullable Datatype[] {targetType, resultType, type}) {
      error = explained(error, ErrorClass.TYPE, Datatype.fault(used));
    }
    return fail(error);
  }
}
