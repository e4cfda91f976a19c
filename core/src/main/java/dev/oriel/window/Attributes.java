package dev.oriel.window;

import dev.oriel.AttributeKey;
import dev.oriel.AttributeKey.DeleteCallback;
import dev.oriel.ErrorClass;
import dev.oriel.MemoryModel;
import dev.oriel.RmaException;
import dev.oriel.Window;
import dev.oriel.support.Checks;
import dev.oriel.support.Failures;
import dev.oriel.support.HiddenFields;
import java.lang.invoke.VarHandle;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SequencedMap;
import org.jspecify.annotations.Nullable;

/** The values stored on one window. No lock is held while a callback runs (K8). */
public final class Attributes {
  private static final VarHandle CALLBACK =
      HiddenFields.find(AttributeKey.class, "callback", DeleteCallback.class);

  private static final class Stored<T> {
    final AttributeKey<T> key;
    final @Nullable T value;

    /** Set while its callback runs, so that nothing runs that a second time (K3). */
    boolean deleting;

    Stored(AttributeKey<T> key, @Nullable T value) {
      this.key = key;
      this.value = value;
    }

    @SuppressWarnings("unchecked") // A key's callback takes the key's type.
    void runCallback(Window window) throws Exception {
      ((DeleteCallback<T>) CALLBACK.get(key)).onDelete(window, key, value);
    }
  }

  private final Window window;
  private final WindowState state;
  private final Map<AttributeKey<?>, Object> predefined;
  private final SequencedMap<AttributeKey<?>, Stored<?>> stored = new LinkedHashMap<>();

  public Attributes(Window window, WindowState state) {
    this.window = window;
    this.state = state;
    predefined =
        Map.of(
            AttributeKey.SIZE,
            state.byteSize(state.team.rank()),
            AttributeKey.DISPLACEMENT_UNIT,
            state.unit(state.team.rank()),
            AttributeKey.FLAVOR,
            state.origin.flavor,
            AttributeKey.MODEL,
            MemoryModel.UNIFIED);
  }

  @SuppressWarnings("unchecked") // A value is stored only under a key of its type.
  public synchronized <T> Optional<T> get(AttributeKey<T> key) {
    checkKnown(key, ErrorClass.KEYVAL);
    Stored<?> entry = stored.get(key);
    Object fixed = key.equals(AttributeKey.BASE) ? state.memory.own().data() : predefined.get(key);
    return Optional.ofNullable((T) (entry != null ? entry.value : fixed));
  }

  public synchronized boolean has(AttributeKey<?> key) {
    checkKnown(key, ErrorClass.KEYVAL);
    return key.isPredefined() || stored.containsKey(key);
  }

  public <T> void set(AttributeKey<T> key, @Nullable T value) {
    checkChangeable(key, ErrorClass.KEYVAL);
    if (key.isFreed()) {
      throw freed(key, ErrorClass.KEYVAL);
    }
    while (!putUnlessTaken(new Stored<>(key, value))) {
      remove(key);
    }
  }

  public void delete(AttributeKey<?> key) {
    checkChangeable(key, ErrorClass.OTHER);
    remove(key);
  }

  /** Deletes the values, newest first, and stops at the first callback that throws (K7). */
  public void deleteAll() {
    for (var keys = keys(); !keys.isEmpty(); keys = keys()) {
      keys.forEach(this::remove);
    }
  }

  /** Deletes the values, newest first, whatever their callbacks throw. */
  public void discardAll(Failures failures) {
    keys().forEach(key -> failures.collect(() -> remove(key)));
  }

  private synchronized List<AttributeKey<?>> keys() {
    return stored.sequencedValues().reversed().stream()
        .filter(entry -> !entry.deleting)
        .<AttributeKey<?>>map(entry -> entry.key)
        .toList();
  }

  private synchronized boolean putUnlessTaken(Stored<?> entry) {
    Stored<?> old = stored.get(entry.key);
    if (old != null && !old.deleting) {
      return false;
    }
    stored.putLast(entry.key, entry);
    return true;
  }

  private void remove(AttributeKey<?> key) {
    Stored<?> entry = claim(key);
    if (entry == null) {
      return;
    }
    boolean deleted = false;
    try {
      entry.runCallback(window);
      deleted = true;
    } catch (Exception e) {
      throw new RmaException(
          ErrorClass.OTHER, "the delete callback of key " + key + " threw " + e, e);
    } finally {
      settle(entry, deleted);
    }
  }

  private synchronized @Nullable Stored<?> claim(AttributeKey<?> key) {
    Stored<?> entry = stored.get(key);
    if (entry == null || entry.deleting) {
      return null;
    }
    entry.deleting = true;
    return entry;
  }

  private synchronized void settle(Stored<?> entry, boolean deleted) {
    entry.deleting = false;
    if (deleted) {
      stored.remove(entry.key, entry);
    }
  }

  private void checkChangeable(AttributeKey<?> key, ErrorClass errorClass) {
    checkKnown(key, errorClass);
    if (key.isPredefined()) {
      throw new RmaException(errorClass, "the key " + key + " is predefined and cannot be changed");
    }
  }

  /** A freed key still reaches the value that it has here (K6). */
  private synchronized void checkKnown(AttributeKey<?> key, ErrorClass errorClass) {
    if (Checks.given(key, errorClass, "key").isFreed() && !stored.containsKey(key)) {
      throw freed(key, errorClass);
    }
  }

  private static RmaException freed(AttributeKey<?> key, ErrorClass errorClass) {
    return new RmaException(errorClass, "the key " + key + " has been freed");
  }
}
