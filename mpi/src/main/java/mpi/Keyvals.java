package mpi;

import dev.oriel.AttributeKey;
import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;

/** The keys of windows' attributes by number. A freed key keeps its number and its values (K6). */
final class Keyvals {
  private static final AtomicInteger LAST = new AtomicInteger(100);
  private static final Map<Integer, AttributeKey<?>> KEYS =
      new ConcurrentHashMap<>(
          Map.of(
              MPI.WIN_BASE, AttributeKey.BASE,
              MPI.WIN_SIZE, AttributeKey.SIZE,
              MPI.WIN_DISP_UNIT, AttributeKey.DISPLACEMENT_UNIT));

  private Keyvals() {}

  /** Returns a number that no key of any kind of object has had. */
  static int next() {
    Session.check();
    return LAST.incrementAndGet();
  }

  static int create() {
    int keyval = next();
    KEYS.put(keyval, AttributeKey.create(Integer.toString(keyval)));
    return keyval;
  }

  static void free(int keyval) {
    Session.check();
    AttributeKey<Object> key = find(keyval, ErrorClass.KEYVAL);
    if (key.isFreed() && Win.open().stream().noneMatch(win -> win.stores(key))) {
      throw new RmaException(ErrorClass.KEYVAL, "the key " + keyval + " has been freed");
    }
    key.free();
  }

  @SuppressWarnings("unchecked") // The predefined keys have other types, but take no values.
  static AttributeKey<Object> find(int keyval, ErrorClass ifUnknown) {
    AttributeKey<?> key = KEYS.get(keyval);
    if (key == null) {
      throw new RmaException(ifUnknown, keyval + " is not a key from Win.createKeyval");
    }
    return (AttributeKey<Object>) key;
  }
}
