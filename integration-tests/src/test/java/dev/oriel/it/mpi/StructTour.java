package dev.oriel.it.mpi;

import static dev.oriel.it.mpi.Expect.holds;
import static dev.oriel.it.mpi.Expect.ints;
import static dev.oriel.it.mpi.Expect.refused;
import static mpi.MPI.INT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.ByteBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.util.List;
import mpi.Count;
import mpi.Datatype;
import mpi.DoubleComplex;
import mpi.DoubleInt;
import mpi.FloatComplex;
import mpi.FloatInt;
import mpi.Int2;
import mpi.LongInt;
import mpi.MPI;
import mpi.MPIException;
import mpi.ShortInt;
import mpi.Status;
import mpi.Struct;

/** Structs, pairs, complex numbers, packing, and the counts of elements. */
final class StructTour extends Ring {
  StructTour() throws MPIException {}

  void run() throws MPIException {
    records();
    layouts();
    pairsOfInts();
    pairsOfShorts();
    pairsOfLongs();
    pairsOfFloats();
    pairsOfDoubles();
    doubleComplex();
    floatComplex();
    packing();
    elements();
  }

  /** A field and an array of every kind. */
  private static final class Everything extends Struct {
    final int oneByte = addByte();
    final int twoBytes = addByte(2);
    final int oneChar = addChar();
    final int twoChars = addChar(2);
    final int oneShort = addShort();
    final int twoShorts = addShort(2);
    final int oneInt = addInt();
    final int twoInts = addInt(2);
    final int oneLong = addLong();
    final int twoLongs = addLong(2);
    final int oneFloat = addFloat();
    final int twoFloats = addFloat(2);
    final int oneDouble = addDouble();
    final int twoDoubles = addDouble(2);
    final int onePair = addStruct(MPI.doubleInt);
    final int twoPairs = addStruct(MPI.shortInt, 2);
    final int oneComplex = addData(MPI.FLOAT_COMPLEX);
    final int twoComplexes = addData(MPI.DOUBLE_COMPLEX, 2);

    Everything() throws MPIException {}

    @Override
    protected Fields newData() {
      return new Fields();
    }

    final class Fields extends Struct.Data {
      void fill(int n) throws MPIException {
        putByte(oneByte, (byte) (n + 0));
        putByte(twoBytes, 1, (byte) (n + 1));
        putChar(oneChar, (char) (n + 2));
        putChar(twoChars, 1, (char) (n + 3));
        putShort(oneShort, (short) (n + 4));
        putShort(twoShorts, 1, (short) (n + 5));
        putInt(oneInt, n + 6);
        putInt(twoInts, 1, n + 7);
        putLong(oneLong, n + 8);
        putLong(twoLongs, 1, n + 9);
        putFloat(oneFloat, n + 10);
        putFloat(twoFloats, 1, n + 11);
        putDouble(oneDouble, n + 12);
        putDouble(twoDoubles, 1, n + 13);
        DoubleInt.Data pair = getData(MPI.doubleInt, onePair);
        pair.putIndex(n + 14);
        ShortInt.Data second = getData(MPI.shortInt, twoPairs, 1);
        second.putIndex(n + 15);
        FloatComplex.get(getBuffer(MPI.FLOAT_COMPLEX, oneComplex)).putImag(n + 16);
        DoubleComplex.get(getBuffer(MPI.DOUBLE_COMPLEX, twoComplexes, 1)).putImag(n + 17);
      }

      void check(int n) {
        ByteBuffer raw = getBuffer();
        double[] values = {
          getByte(oneByte),
          getByte(twoBytes, 1),
          getChar(oneChar),
          getChar(twoChars, 1),
          getShort(oneShort),
          getShort(twoShorts, 1),
          getInt(oneInt),
          getInt(twoInts, 1),
          (double) getLong(oneLong),
          (double) getLong(twoLongs, 1),
          getFloat(oneFloat),
          getFloat(twoFloats, 1),
          getDouble(oneDouble),
          getDouble(twoDoubles, 1),
          raw.getInt(onePair + 8),
          raw.getInt(twoPairs + 12),
          raw.getFloat(oneComplex + 4),
          raw.getDouble(twoComplexes + 24)
        };
        holds(ints(values.length, i -> (int) values[i]), i -> n + i);
        assertThatThrownBy(() -> putInt(twoInts, 2, 0))
            .isInstanceOf(IndexOutOfBoundsException.class);
        assertThat(getInt(twoInts + Integer.BYTES)).isEqualTo(n + 7);
        assertThatThrownBy(() -> getInt(oneInt + 1)).hasMessageContaining("lies in no field");
      }
    }
  }

  private void records() throws MPIException {
    var struct = new Everything();
    assertThat(List.of(struct.oneChar, struct.onePair, struct.getExtent()))
        .containsExactly(3, 87, 160);
    ByteBuffer out = MPI.newByteBuffer(2 * struct.getExtent());
    struct.<Everything.Fields>getData(out).fill(rank);
    struct.<Everything.Fields>getData(out, 1).fill(rank + 50);
    byte[] in = new byte[out.capacity()];
    world.sendRecv(out, 2, struct.getType(), next, 0, in, 2, struct.getType(), previous, 0);
    struct.<Everything.Fields>getData(in).check(previous);
    struct.<Everything.Fields>getData(in, 1).check(previous + 50);
    assertThatThrownBy(() -> struct.getData(in, 1 << 28))
        .isInstanceOf(IndexOutOfBoundsException.class);
    assertThatThrownBy(struct::addInt).hasMessageContaining("in use");
  }

  private void layouts() throws MPIException {
    var open = new Everything();
    assertThat(open.setOffset(200).addByte()).isEqualTo(200);
    assertThatThrownBy(() -> open.setOffset(8))
        .hasMessageContaining("offset 8 lies within the 201");
    assertThatThrownBy(() -> open.addLong(1 << 28)).hasMessageContaining("do not fit");
    assertThat(open.getExtent()).isEqualTo(208);
    List<Struct.Data> unplaced =
        List.of(
            MPI.int2.new Data(),
            MPI.shortInt.new Data(),
            MPI.longInt.new Data(),
            MPI.floatInt.new Data(),
            MPI.doubleInt.new Data());
    unplaced.forEach(data -> assertThatThrownBy(data::getBuffer).hasMessageContaining("getData"));
  }

  private void pairsOfInts() throws MPIException {
    Int2.Data pair = MPI.int2.getData(MPI.newByteBuffer(2 * MPI.int2.getExtent()), 1);
    pair.putValue(-rank);
    pair.putIndex(rank + 10);
    world.allReduce(pair.getBuffer(), 1, MPI.INT2, MPI.MINLOC);
    assertThat(pair.getValue()).isEqualTo(1 - size);
    assertThat(pair.getIndex()).isEqualTo(size + 9);
  }

  private void pairsOfShorts() throws MPIException {
    ShortInt.Data pair = MPI.shortInt.getData(MPI.newByteBuffer(2 * MPI.shortInt.getExtent()), 1);
    pair.putValue((short) -rank);
    pair.putIndex(rank + 10);
    world.allReduce(pair.getBuffer(), 1, MPI.SHORT_INT, MPI.MINLOC);
    assertThat(pair.getValue()).isEqualTo((short) (1 - size));
    assertThat(pair.getIndex()).isEqualTo(size + 9);
  }

  private void pairsOfLongs() throws MPIException {
    LongInt.Data pair = MPI.longInt.getData(MPI.newByteBuffer(2 * MPI.longInt.getExtent()), 1);
    pair.putValue(-rank);
    pair.putIndex(rank + 10);
    world.allReduce(pair.getBuffer(), 1, MPI.LONG_INT, MPI.MINLOC);
    assertThat(pair.getValue()).isEqualTo(1L - size);
    assertThat(pair.getIndex()).isEqualTo(size + 9);
  }

  private void pairsOfFloats() throws MPIException {
    FloatInt.Data pair = MPI.floatInt.getData(MPI.newByteBuffer(2 * MPI.floatInt.getExtent()), 1);
    pair.putValue(-rank);
    pair.putIndex(rank + 10);
    world.allReduce(pair.getBuffer(), 1, MPI.FLOAT_INT, MPI.MINLOC);
    assertThat(pair.getValue()).isEqualTo(1f - size);
    assertThat(pair.getIndex()).isEqualTo(size + 9);
  }

  private void pairsOfDoubles() throws MPIException {
    DoubleInt.Data pair =
        MPI.doubleInt.getData(MPI.newByteBuffer(2 * MPI.doubleInt.getExtent()), 1);
    pair.putValue(-rank);
    pair.putIndex(rank + 10);
    world.allReduce(pair.getBuffer(), 1, MPI.DOUBLE_INT, MPI.MINLOC);
    assertThat(pair.getValue()).isEqualTo(1d - size);
    assertThat(pair.getIndex()).isEqualTo(size + 9);
  }

  private void doubleComplex() throws MPIException {
    double[] array = {0, 0, 1, 2};
    DoubleComplex.get(array).putReal(3);
    DoubleComplex.get(array).putImag(4);
    ByteBuffer bytes = MPI.newByteBuffer(4 * Double.BYTES);
    world.allReduce(DoubleComplex.get(array, 1).getBuffer(), bytes, 1, MPI.DOUBLE_COMPLEX, MPI.SUM);
    DoubleBuffer numbers = bytes.asDoubleBuffer().put(2, array, 0, 2);
    assertThat(DoubleComplex.get(bytes).getReal()).isEqualTo(size);
    assertThat(DoubleComplex.get(numbers).getImag()).isEqualTo(2 * size);
    assertThat(DoubleComplex.get(bytes, 1).getReal()).isEqualTo(3);
    assertThat(DoubleComplex.get(numbers, 1).getImag()).isEqualTo(4);
  }

  private void floatComplex() throws MPIException {
    float[] array = {0, 0, 1, 2};
    FloatComplex.get(array).putReal(3);
    FloatComplex.get(array).putImag(4);
    ByteBuffer bytes = MPI.newByteBuffer(4 * Float.BYTES);
    world.allReduce(FloatComplex.get(array, 1).getBuffer(), bytes, 1, MPI.FLOAT_COMPLEX, MPI.SUM);
    FloatBuffer numbers = bytes.asFloatBuffer().put(2, array, 0, 2);
    assertThat(FloatComplex.get(bytes).getReal()).isEqualTo(size);
    assertThat(FloatComplex.get(numbers).getImag()).isEqualTo(2 * size);
    assertThat(FloatComplex.get(bytes, 1).getReal()).isEqualTo(3);
    assertThat(FloatComplex.get(numbers, 1).getImag()).isEqualTo(4);
  }

  private void packing() throws MPIException {
    Datatype alternate = Datatype.createVector(2, 1, 2, INT);
    alternate.commit();
    byte[] out = new byte[world.packSize(1, alternate) + world.packSize(1, MPI.DOUBLE)];
    int middle = world.pack(new int[] {rank, -1, 7}, 1, alternate, out, 0);
    int end = world.pack(new double[] {2.5}, 1, MPI.DOUBLE, out, middle);
    assertThat(List.of(middle, end, out.length)).containsExactly(8, 16, 16);
    byte[] in = new byte[end];
    world.sendRecv(out, end, MPI.PACKED, next, 0, in, end, MPI.PACKED, previous, 0);
    int[] ints = new int[3];
    double[] real = new double[1];
    assertThat(world.unpack(in, world.unpack(in, 0, ints, 1, alternate), real, 1, MPI.DOUBLE))
        .isEqualTo(end);
    assertThat(ints).containsExactly(previous, 0, 7);
    assertThat(real).containsExactly(2.5);
    refused(
        MPI.ERR_TRUNCATE, "8 bytes at position 9", () -> world.pack(real, 1, MPI.DOUBLE, out, 9));
    refused(MPI.ERR_ARG, "position -1", () -> world.unpack(in, -1, real, 1, MPI.DOUBLE));
    refused(MPI.ERR_COUNT, "8589934592 bytes", () -> world.packSize(1 << 30, MPI.DOUBLE));
  }

  private void elements() throws MPIException {
    // Two shorts, then a double and an int.
    Datatype mixed =
        Datatype.createStruct(
            new int[] {2, 1}, new int[] {0, 8}, new Datatype[] {MPI.SHORT, MPI.DOUBLE_INT});
    Status status =
        world.sendRecv(
            new byte[28], 28, MPI.BYTE, next, 0, new byte[32], 32, MPI.BYTE, previous, 0);
    assertThat(status.getCount(mixed)).isEqualTo(MPI.UNDEFINED);
    assertThat(status.getElements(mixed)).isEqualTo(7);
    assertThat(status.getElements(Datatype.createVector(3, 1, 2, INT))).isEqualTo(7);
    assertThat(status.getElements(MPI.DOUBLE)).isEqualTo(MPI.UNDEFINED);
    status.setElements(mixed, 6);
    assertThat(status.getCount(MPI.BYTE)).isEqualTo(20);
    refused(MPI.ERR_COUNT, "-1", () -> status.setElements(mixed, -1));

    var huge = new Count(1);
    huge.setCount(1L << 40);
    status.setElementsX(mixed, huge);
    assertThat(status.getElementsX(mixed).getCount()).isEqualTo(1L << 40);
    assertThat(status.getElementsX(mixed).equals(huge)).isTrue();
    assertThat(status.getElementsX(mixed).hashCode()).isEqualTo(huge.hashCode());
    assertThat(new Count(1).compareTo(huge)).isNegative();
    assertThat(status.getElements(mixed)).isEqualTo(MPI.UNDEFINED);
    status.setCancelled(true);
    assertThat(status.isCancelled()).isTrue();
    assertThat(MPI.REQUEST_NULL.waitStatus().isCancelled()).isFalse();
  }
}
