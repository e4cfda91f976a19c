package mpi;

/** The layout of {@link MPI#LONG_INT}. Its one instance is {@link MPI#longInt}. */
public final class LongInt extends Struct {
  private final int value = addLong();
  private final int index = addInt();

  LongInt() {}

  @Override
  protected LongInt.Data newData() {
    return new LongInt.Data();
  }

  /** A view of one pair. */
  public final class Data extends Struct.Data {
    /** Creates a view for {@code getData} to place. */
    public Data() {}

    /** Returns the value. */
    public long getValue() {
      return getLong(value);
    }

    /** Returns the index. */
    public int getIndex() {
      return getInt(index);
    }

    /** Stores the value. */
    public void putValue(long newValue) {
      putLong(value, newValue);
    }

    /** Stores the index. */
    public void putIndex(int newIndex) {
      putInt(index, newIndex);
    }
  }
}
