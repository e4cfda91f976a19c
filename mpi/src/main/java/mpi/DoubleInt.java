package mpi;

/** The layout of {@link MPI#DOUBLE_INT}. Its one instance is {@link MPI#doubleInt}. */
public final class DoubleInt extends Struct {
  private final int value = addDouble();
  private final int index = addInt();

  DoubleInt() {}

  @Override
  protected DoubleInt.Data newData() {
    return new DoubleInt.Data();
  }

  /** A view of one pair. */
  public final class Data extends Struct.Data {
    /** Creates a view for {@code getData} to place. */
    public Data() {}

    /** Returns the value. */
    public double getValue() {
      return getDouble(value);
    }

    /** Returns the index. */
    public int getIndex() {
      return getInt(index);
    }

    /** Stores the value. */
    public void putValue(double newValue) {
      putDouble(value, newValue);
    }

    /** Stores the index. */
    public void putIndex(int newIndex) {
      putInt(index, newIndex);
    }
  }
}
