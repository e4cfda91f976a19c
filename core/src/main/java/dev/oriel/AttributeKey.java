package dev.oriel;

import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * A typed key under which any window of this process can store one value (K1).
 *
 * @param <T> the type of the value
 */
public final class AttributeKey<T> {
  /** This rank's memory: {@link MemorySegment#NULL} in a dynamic window. */
  public static final AttributeKey<MemorySegment> BASE = predefined("BASE");

  /** The size of this rank's part in bytes: 0 in a dynamic window. */
  public static final AttributeKey<Long> SIZE = predefined("SIZE");

  /** This rank's displacement unit: 1 in a dynamic window. */
  public static final AttributeKey<Integer> DISPLACEMENT_UNIT = predefined("DISPLACEMENT_UNIT");

  /** How the window was made. */
  public static final AttributeKey<WindowFlavor> FLAVOR = predefined("FLAVOR");

  /** The memory model, which is always {@link MemoryModel#UNIFIED}. */
  public static final AttributeKey<MemoryModel> MODEL = predefined("MODEL");

  /**
   * Runs once for each stored value: when it is deleted or replaced, or its window ends (K3).
   *
   * @param <T> the type of the value
   */
  @FunctionalInterface
  public interface DeleteCallback<T> {
    /** Releases the value, and may call Oriel. If it throws, the value stays (K4). */
    void onDelete(Window window, AttributeKey<T> key, @Nullable T value) throws Exception;
  }

  private final String name;

  /** Read by the runtime through a VarHandle, so that no program can run it a second time. */
  @SuppressWarnings("UnusedVariable")
  private final DeleteCallback<T> callback;

  private final boolean predefined;
  private volatile boolean freed;

  private AttributeKey(String name, DeleteCallback<T> callback, boolean predefined) {
    this.name = name;
    this.callback = callback;
    this.predefined = predefined;
  }

  private static <T> AttributeKey<T> predefined(String name) {
    return new AttributeKey<>(name, (_, _, _) -> {}, true);
  }

  /** Creates a key whose values need no clean-up. The name appears in error messages. */
  public static <T> AttributeKey<T> create(String name) {
    return create(name, (_, _, _) -> {});
  }

  /** Creates a key with a callback for its values. The name appears in error messages. */
  public static <T> AttributeKey<T> create(String name, DeleteCallback<T> callback) {
    if (name == null || callback == null) {
      throw new RmaException(ErrorClass.ARG, "an attribute key needs a name and a callback");
    }
    return new AttributeKey<>(name, callback, false);
  }

  /** Retires the key. Values already stored stay and still get their callback (K6). */
  public void free() {
    if (predefined) {
      throw new RmaException(ErrorClass.KEYVAL, "the predefined key " + name + " cannot be freed");
    }
    freed = true;
  }

  /** Returns whether {@link #free} has been called. */
  public boolean isFreed() {
    return freed;
  }

  /** Returns whether this is one of the five constants, which cannot be set or deleted (K9). */
  public boolean isPredefined() {
    return predefined;
  }

  /** Returns the key's name. */
  @Override
  public String toString() {
    return name;
  }
}
