package mpi;

/** The layout of {@link MPI#INT2}. Its one instance is {@link MPI#int2}. */
public final class Int2 extends Struct {
  private final int value = addInt();
  private final int index = addInt();

  Int2() {}

  @Override
  protected Int2.Data newData() {
    return new Int2.Data();
  }

  /** A view of one pair. */
  public final class Data extends Struct.Data {
    /** Creates a view for {@code getData} to place. */
    public Data() {}

    /** Returns the value. */
    public int getValue() {
      return getInt(value);
    }

    /** Returns the index. */
    public int getIndex() {
      return getInt(index);
    }

    /** Stores the value. */
    public void putValue(int newValue) {
      putInt(value, newValue);
    }

    /** Stores the index. */
    public void putIndex(int newIndex) {
      putInt(index, newIndex);
    }
  }
}
