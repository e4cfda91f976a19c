package mpi;

import dev.oriel.Window;
import java.nio.Buffer;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/** The operations with {@code int} displacements, which classes that are already compiled call. */
abstract class WinIntForms extends WinOperations {
  WinIntForms(@Nullable Window window, BitSet reversed) {
    super(window, reversed);
  }

  /** As the form with a {@code long} displacement. */
  public void put(
      Buffer origin,
      int count,
      Datatype type,
      int rank,
      int disp,
      int targetCount,
      Datatype targetType)
      throws MPIException {
    put(origin, count, type, rank, (long) disp, targetCount, targetType);
  }

  /** As the form with a {@code long} displacement. */
  public void get(
      Buffer origin,
      int count,
      Datatype type,
      int rank,
      int disp,
      int targetCount,
      Datatype targetType)
      throws MPIException {
    get(origin, count, type, rank, (long) disp, targetCount, targetType);
  }

  /** As the form with a {@code long} displacement. */
  public void accumulate(
      Buffer origin,
      int count,
      Datatype type,
      int rank,
      int disp,
      int targetCount,
      Datatype targetType,
      Op op)
      throws MPIException {
    accumulate(origin, count, type, rank, (long) disp, targetCount, targetType, op);
  }

  /** As the form with a {@code long} displacement. */
  public void getAccumulate(
      @Nullable Buffer origin,
      int count,
      @Nullable Datatype type,
      Buffer result,
      int resultCount,
      Datatype resultType,
      int rank,
      int disp,
      int targetCount,
      Datatype targetType,
      Op op)
      throws MPIException {
    getAccumulate(
        origin,
        count,
        type,
        result,
        resultCount,
        resultType,
        rank,
        (long) disp,
        targetCount,
        targetType,
        op);
  }

  /** As the form with a {@code long} displacement. */
  public void fetchAndOp(
      @Nullable Buffer origin, Buffer result, Datatype type, int rank, int disp, Op op)
      throws MPIException {
    fetchAndOp(origin, result, type, rank, (long) disp, op);
  }

  /** As the form with a {@code long} displacement. */
  public void compareAndSwap(
      Buffer origin, Buffer compare, Buffer result, Datatype type, int rank, int disp)
      throws MPIException {
    compareAndSwap(origin, compare, result, type, rank, (long) disp);
  }

  /** As the form with a {@code long} displacement. */
  public Request rPut(
      Buffer origin,
      int count,
      Datatype type,
      int rank,
      int disp,
      int targetCount,
      Datatype targetType)
      throws MPIException {
    return rPut(origin, count, type, rank, (long) disp, targetCount, targetType);
  }

  /** As the form with a {@code long} displacement. */
  public Request rGet(
      Buffer origin,
      int count,
      Datatype type,
      int rank,
      int disp,
      int targetCount,
      Datatype targetType)
      throws MPIException {
    return rGet(origin, count, type, rank, (long) disp, targetCount, targetType);
  }

  /** As the form with a {@code long} displacement. */
  public Request rAccumulate(
      Buffer origin,
      int count,
      Datatype type,
      int rank,
      int disp,
      int targetCount,
      Datatype targetType,
      Op op)
      throws MPIException {
    return rAccumulate(origin, count, type, rank, (long) disp, targetCount, targetType, op);
  }

  /** As the form with a {@code long} displacement. */
  public Request rGetAccumulate(
      @Nullable Buffer origin,
      int count,
      @Nullable Datatype type,
      Buffer result,
      int resultCount,
      Datatype resultType,
      int rank,
      int disp,
      int targetCount,
      Datatype targetType,
      Op op)
      throws MPIException {
    return rGetAccumulate(
        origin,
        count,
        type,
        result,
        resultCount,
        resultType,
        rank,
        (long) disp,
        targetCount,
        targetType,
        op);
  }
}
