package mpi;

/** The layout of {@link MPI#SHORT_INT}. Its one instance is {@link MPI#shortInt}. */
public final class ShortInt extends Struct {
  private final int value = addShort();
  private final int index = setOffset(Integer.BYTES).addInt();

  ShortInt() {}

  @Override
  protected ShortInt.Data newData() {
    return new ShortInt.Data();
  }

  /** A view of one pair. */
  public final class Data extends Struct.Data {
    /** Creates a view for {@code getData} to place. */
    public Data() {}

    /** Returns the value. */
    public short getValue() {
      return getShort(value);
    }

    /** Returns the index. */
    public int getIndex() {
      return getInt(index);
    }

    /** Stores the value. */
    public void putValue(short newValue) {
      putShort(value, newValue);
    }

    /** Stores the index. */
    public void putIndex(int newIndex) {
      putInt(index, newIndex);
    }
  }
}
