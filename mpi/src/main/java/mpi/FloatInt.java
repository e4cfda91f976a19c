package mpi;

/** The layout of {@link MPI#FLOAT_INT}. Its one instance is {@link MPI#floatInt}. */
public final class FloatInt extends Struct {
  private final int value = addFloat();
  private final int index = addInt();

  FloatInt() {}

  @Override
  protected FloatInt.Data newData() {
    return new FloatInt.Data();
  }

  /** A view of one pair. */
  public final class Data extends Struct.Data {
    /** Creates a view for {@code getData} to place. */
    public Data() {}

    /** Returns the value. */
    public float getValue() {
      return getFloat(value);
    }

    /** Returns the index. */
    public int getIndex() {
      return getInt(index);
    }

    /** Stores the value. */
    public void putValue(float newValue) {
      putFloat(value, newValue);
    }

    /** Stores the index. */
    public void putIndex(int newIndex) {
      putInt(index, newIndex);
    }
  }
}
