package mpi;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The name and the attributes that a program gives a communicator or a datatype on one rank. */
final class Labels {
  /** The keys of one kind of object. */
  static final class Keys {
    private final String kind;
    private final Set<Integer> live = ConcurrentHashMap.newKeySet();

    Keys(String kind) {
      this.kind = kind;
    }

    int create() {
      int keyval = Keyvals.next();
      live.add(keyval);
      return keyval;
    }

    void free(int keyval) {
      check(keyval);
      live.remove(keyval);
    }

    private void check(int keyval) {
      if (!live.contains(keyval)) {
        throw new RmaException(
            ErrorClass.KEYVAL,
            "%d is not a key from %s.createKeyval, or has been freed".formatted(keyval, kind));
      }
    }
  }

  private final Keys keys;
  private final Map<Integer, @Nullable Object> values = new HashMap<>();
  private String name = "";

  Labels(Keys keys) {
    this.keys = keys;
  }

  synchronized String name() {
    return name;
  }

  synchronized void setName(String newName) {
    int length = Guarded.given(newName, ErrorClass.ARG, "name").length();
    name = newName.substring(0, Math.min(length, MPI.MAX_OBJECT_NAME - 1));
  }

  synchronized void set(int keyval, @Nullable Object value) {
    keys.check(keyval);
    values.put(keyval, value);
  }

  synchronized @Nullable Object get(int keyval) {
    checkUnlessStored(keyval);
    return values.get(keyval);
  }

  synchronized void delete(int keyval) {
    checkUnlessStored(keyval);
    values.remove(keyval);
  }

  /** Gives the attributes, but not the name, to a duplicate that no other thread has yet. */
  synchronized void copyTo(Labels duplicate) {
    duplicate.values.putAll(values);
  }

  /** A freed key still reaches the values that are stored under it. */
  private void checkUnlessStored(int keyval) {
    if (!values.containsKey(keyval)) {
      keys.check(keyval);
    }
  }
}
