package mpi;

import java.nio.ByteBuffer;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The layout of a record in a {@code ByteBuffer} or a byte array. A subclass adds its fields and
 * keeps their offsets, and its subclass of {@link Data} gives them accessors.
 *
 * <p>Each field starts where the one before ends, unless {@link #setOffset} leaves a gap. The first
 * call that needs the type or the extent fixes the layout.
 */
public abstract class Struct {
  private record Field(Datatype type, int length, long extentBytes) {}

  /** By offset. Changes only until the layout is fixed. */
  private final NavigableMap<Integer, Field> fields = new TreeMap<>();

  private int end;
  private int extentBytes;
  private volatile @Nullable Datatype type;

  /** Creates a layout with no fields. */
  public Struct() {}

  /** Returns a new object of the subclass's own kind of {@link Data}. */
  protected abstract Data newData();

  /** Returns the committed type of one record. */
  public final Datatype getType() throws MPIException {
    Datatype fixed = type;
    return fixed != null ? fixed : fix();
  }

  /** Returns the bytes between two records, padded at the end as a C compiler would. */
  public final int getExtent() throws MPIException {
    var _ = getType();
    return extentBytes;
  }

  /** Returns a view of the first record. */
  @SuppressWarnings("TypeParameterUnusedInFormals") // Programs rely on it to save a cast.
  public final <T extends Data> T getData(ByteBuffer buffer) throws MPIException {
    return getData(buffer, 0);
  }

  /** Returns a view of the record at an index. */
  @SuppressWarnings("TypeParameterUnusedInFormals")
  public final <T extends Data> T getData(ByteBuffer buffer, int index) throws MPIException {
    long start = (long) index * getExtent();
    Objects.checkIndex(start, buffer.capacity() + 1L);
    return view(buffer.limit() == buffer.capacity() ? buffer : MPI.slice(buffer, 0), (int) start);
  }

  /** Returns a view of the first record, in the machine's byte order. */
  @SuppressWarnings("TypeParameterUnusedInFormals")
  public final <T extends Data> T getData(byte[] array) throws MPIException {
    return getData(array, 0);
  }

  /** Returns a view of the record at an index, in the machine's byte order. */
  @SuppressWarnings("TypeParameterUnusedInFormals")
  public final <T extends Data> T getData(byte[] array, int index) throws MPIException {
    return getData(MPI.slice(array, 0), index);
  }

  /** Makes the next field start at this offset in bytes, which must be past the fields so far. */
  public final synchronized Struct setOffset(int offset) {
    checkOpen();
    if (offset < end) {
      throw new IllegalArgumentException(
          "the offset %d lies within the %d bytes that the struct has".formatted(offset, end));
    }
    end = offset;
    return this;
  }

  /** Adds a byte, and returns its offset. */
  public final int addByte() {
    return addByte(1);
  }

  /** Adds an array of bytes, and returns its offset. */
  public final int addByte(int length) {
    return add(MPI.BYTE, length);
  }

  /** Adds a char, and returns its offset. */
  public final int addChar() {
    return addChar(1);
  }

  /** Adds an array of chars, and returns its offset. */
  public final int addChar(int length) {
    return add(MPI.CHAR, length);
  }

  /** Adds a short, and returns its offset. */
  public final int addShort() {
    return addShort(1);
  }

  /** Adds an array of shorts, and returns its offset. */
  public final int addShort(int length) {
    return add(MPI.SHORT, length);
  }

  /** Adds an int, and returns its offset. */
  public final int addInt() {
    return addInt(1);
  }

  /** Adds an array of ints, and returns its offset. */
  public final int addInt(int length) {
    return add(MPI.INT, length);
  }

  /** Adds a long, and returns its offset. */
  public final int addLong() {
    return addLong(1);
  }

  /** Adds an array of longs, and returns its offset. */
  public final int addLong(int length) {
    return add(MPI.LONG, length);
  }

  /** Adds a float, and returns its offset. */
  public final int addFloat() {
    return addFloat(1);
  }

  /** Adds an array of floats, and returns its offset. */
  public final int addFloat(int length) {
    return add(MPI.FLOAT, length);
  }

  /** Adds a double, and returns its offset. */
  public final int addDouble() {
    return addDouble(1);
  }

  /** Adds an array of doubles, and returns its offset. */
  public final int addDouble(int length) {
    return add(MPI.DOUBLE, length);
  }

  /** Adds a record, and returns its offset. */
  public final int addStruct(Struct struct) throws MPIException {
    return addStruct(struct, 1);
  }

  /** Adds an array of records, and returns its offset. */
  public final int addStruct(Struct struct, int length) throws MPIException {
    return addData(struct.getType(), length);
  }

  /** Adds an item of any type, and returns its offset. */
  public final int addData(Datatype type) throws MPIException {
    return addData(type, 1);
  }

  /** Adds an array of items of any type, and returns its offset. */
  public final int addData(Datatype type, int length) throws MPIException {
    return MPI.COMM_WORLD.call(() -> add(type, length));
  }

  private synchronized int add(Datatype item, int length) {
    checkOpen();
    long extent = Datatype.of(item).extent();
    if (length < 0 || extent < 0 || (length > 0 && extent > (Integer.MAX_VALUE - end) / length)) {
      throw new IllegalArgumentException(
          "%d items of %d bytes at offset %d do not fit a struct, which has 0 to %d bytes"
              .formatted(length, extent, end, Integer.MAX_VALUE));
    }
    int offset = end;
    fields.put(offset, new Field(item, length, extent));
    end += (int) (length * extent);
    return offset;
  }

  private void checkOpen() {
    if (type != null) {
      throw new IllegalStateException("the struct is in use, so its layout cannot change");
    }
  }

  private synchronized Datatype fix() throws MPIException {
    Datatype fixed = type;
    if (fixed == null) {
      fixed =
          Datatype.createStruct(
              fields.values().stream().mapToInt(Field::length).toArray(),
              fields.keySet().stream().mapToInt(Integer::intValue).toArray(),
              fields.values().stream().map(Field::type).toArray(Datatype[]::new));
      fixed.commit();
      extentBytes = fixed.getExtent();
      type = fixed;
    }
    return fixed;
  }

  @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"})
  private <T extends Data> T view(ByteBuffer buffer, int start) {
    Data data = newData();
    data.buffer = buffer;
    data.start = start;
    return (T) data;
  }

  /**
   * A view of one record, in its buffer's byte order. An index outside its field is an {@link
   * IndexOutOfBoundsException}. With assertions on, an accessor must also match its field's type.
   */
  public abstract class Data extends StructNumbers {
    private @Nullable ByteBuffer buffer;
    private int start;

    /** Creates a view for {@code getData} to place. */
    public Data() {}

    /** Returns a view of the memory from this record on. */
    public final ByteBuffer getBuffer() {
      return MPI.slice(bytes(), start);
    }

    /** Returns a view of the memory from a field on. */
    protected final ByteBuffer getBuffer(Datatype type, int field) {
      return MPI.slice(bytes(), at(field, 0, type));
    }

    /** Returns a view of the memory from an element of an array on. */
    protected final ByteBuffer getBuffer(Datatype type, int field, int index) throws MPIException {
      return MPI.slice(bytes(), at(field, index, type));
    }

    /** Returns a view of a record within this one. */
    @SuppressWarnings("TypeParameterUnusedInFormals")
    protected final <S extends Struct, D extends Data> D getData(S struct, int field) {
      return getData(struct, field, 0);
    }

    /** Returns a view of an element of an array of records. */
    @SuppressWarnings("TypeParameterUnusedInFormals")
    protected final <S extends Struct, D extends Data> D getData(S struct, int field, int index) {
      Struct inner = struct;
      Datatype innerType = Objects.requireNonNull(inner.type, "that struct was never added");
      return inner.view(bytes(), at(field, index, innerType));
    }

    @Override
    final ByteBuffer bytes() {
      return Objects.requireNonNull(buffer, "this view did not come from getData");
    }

    @Override
    final int at(int offset, int index, Datatype item) {
      var entry = fields.floorEntry(offset);
      if (entry != null) {
        Field field = entry.getValue();
        boolean sameType = field.type.equals(item);
        assert sameType : "the field at offset " + entry.getKey() + " has another type";
        long each = sameType ? field.extentBytes : Datatype.of(item).extent();
        long place = offset + index * each;
        if (index >= 0 && place + each <= entry.getKey() + field.length * field.extentBytes) {
          return Math.toIntExact(start + place);
        }
      }
      throw new IndexOutOfBoundsException(
          "element %d from offset %d lies in no field; they start at %s"
              .formatted(index, offset, fields.keySet()));
    }
  }
}
