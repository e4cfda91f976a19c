package mpi;

import java.nio.ByteBuffer;

/**
 * The accessors of a {@link Struct.Data} for primitive fields, which are named by their offsets.
 */
abstract class StructNumbers {
  abstract ByteBuffer bytes();

  /** Returns where an element of a field lies in {@link #bytes}. */
  abstract int at(int field, int index, Datatype type);

  /** Reads a byte field. */
  protected final byte getByte(int field) {
    return getByte(field, 0);
  }

  /** Reads an element of an array of bytes. */
  protected final byte getByte(int field, int index) {
    return bytes().get(at(field, index, MPI.BYTE));
  }

  /** Writes a byte field. */
  protected final void putByte(int field, byte value) {
    putByte(field, 0, value);
  }

  /** Writes an element of an array of bytes. */
  protected final void putByte(int field, int index, byte value) {
    bytes().put(at(field, index, MPI.BYTE), value);
  }

  /** Reads a char field. */
  protected final char getChar(int field) {
    return getChar(field, 0);
  }

  /** Reads an element of an array of chars. */
  protected final char getChar(int field, int index) {
    return bytes().getChar(at(field, index, MPI.CHAR));
  }

  /** Writes a char field. */
  protected final void putChar(int field, char value) {
    putChar(field, 0, value);
  }

  /** Writes an element of an array of chars. */
  protected final void putChar(int field, int index, char value) {
    bytes().putChar(at(field, index, MPI.CHAR), value);
  }

  /** Reads a short field. */
  protected final short getShort(int field) {
    return getShort(field, 0);
  }

  /** Reads an element of an array of shorts. */
  protected final short getShort(int field, int index) {
    return bytes().getShort(at(field, index, MPI.SHORT));
  }

  /** Writes a short field. */
  protected final void putShort(int field, short value) {
    putShort(field, 0, value);
  }

  /** Writes an element of an array of shorts. */
  protected final void putShort(int field, int index, short value) {
    bytes().putShort(at(field, index, MPI.SHORT), value);
  }

  /** Reads an int field. */
  protected final int getInt(int field) {
    return getInt(field, 0);
  }

  /** Reads an element of an array of ints. */
  protected final int getInt(int field, int index) {
    return bytes().getInt(at(field, index, MPI.INT));
  }

  /** Writes an int field. */
  protected final void putInt(int field, int value) {
    putInt(field, 0, value);
  }

  /** Writes an element of an array of ints. */
  protected final void putInt(int field, int index, int value) {
    bytes().putInt(at(field, index, MPI.INT), value);
  }

  /** Reads a long field. */
  protected final long getLong(int field) {
    return getLong(field, 0);
  }

  /** Reads an element of an array of longs. */
  protected final long getLong(int field, int index) {
    return bytes().getLong(at(field, index, MPI.LONG));
  }

  /** Writes a long field. */
  protected final void putLong(int field, long value) {
    putLong(field, 0, value);
  }

  /** Writes an element of an array of longs. */
  protected final void putLong(int field, int index, long value) {
    bytes().putLong(at(field, index, MPI.LONG), value);
  }

  /** Reads a float field. */
  protected final float getFloat(int field) {
    return getFloat(field, 0);
  }

  /** Reads an element of an array of floats. */
  protected final float getFloat(int field, int index) {
    return bytes().getFloat(at(field, index, MPI.FLOAT));
  }

  /** Writes a float field. */
  protected final void putFloat(int field, float value) {
    putFloat(field, 0, value);
  }

  /** Writes an element of an array of floats. */
  protected final void putFloat(int field, int index, float value) {
    bytes().putFloat(at(field, index, MPI.FLOAT), value);
  }

  /** Reads a double field. */
  protected final double getDouble(int field) {
    return getDouble(field, 0);
  }

  /** Reads an element of an array of doubles. */
  protected final double getDouble(int field, int index) {
    return bytes().getDouble(at(field, index, MPI.DOUBLE));
  }

  /** Writes a double field. */
  protected final void putDouble(int field, double value) {
    putDouble(field, 0, value);
  }

  /** Writes an element of an array of doubles. */
  protected final void putDouble(int field, int index, double value) {
    bytes().putDouble(at(field, index, MPI.DOUBLE), value);
  }
}
