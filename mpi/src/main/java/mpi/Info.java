package mpi;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * Hints for a window or a communicator, as pairs of strings. Its errors go to the world's handler.
 */
@SuppressWarnings("AvoidCommonTypeNames") // It is MPI's name.
public final class Info implements Freeable, Cloneable {
  private static final int NULL_HANDLE = 0;
  private static final int INVALID_HANDLE = -1;

  static final Info NULL = new Info(null, NULL_HANDLE);
  static final Info ENVIRONMENT = new Info(dev.oriel.Info.EMPTY);

  private static final Info INVALID = new Info(null, INVALID_HANDLE);
  private static final AtomicInteger LAST_HANDLE = new AtomicInteger();

  /** Only the objects that were asked for a handle, so that the others can be collected. */
  private static final Map<Integer, Info> BY_HANDLE = new ConcurrentHashMap<>();

  private @Nullable Map<String, String> hints;
  private int handle;

  /** Creates an object with no hints. */
  public Info() throws MPIException {
    this(dev.oriel.Info.EMPTY);
  }

  Info(dev.oriel.Info info) {
    this(new LinkedHashMap<>(info.asMap()), NULL_HANDLE);
  }

  private Info(@Nullable Map<String, String> hints, int handle) {
    this.hints = hints;
    this.handle = handle;
  }

  /** Returns the hints of a live object. */
  static dev.oriel.Info of(@Nullable Info info) {
    return Guarded.given(info, ErrorClass.INFO, "info object").snapshot();
  }

  /** As {@link #of}, for the calls that accept INFO_NULL (I1). */
  static dev.oriel.Info orEmpty(@Nullable Info info) {
    return info != null && info.isNull() && !info.equals(INVALID) ? dev.oriel.Info.EMPTY : of(info);
  }

  static void describeEnvironment(int ranks) {
    synchronized (ENVIRONMENT) {
      Map<String, String> facts = ENVIRONMENT.live();
      facts.put("maxprocs", Integer.toString(ranks));
      facts.put("arch", System.getProperty("os.arch"));
      facts.put("wdir", System.getProperty("user.dir"));
      facts.put("thread_level", "MPI_THREAD_MULTIPLE");
    }
  }

  /** Adds or replaces a hint. */
  public synchronized void set(String key, String value) throws MPIException {
    Map<String, String> live = hintsFor(key);
    if (value == null || value.length() > MPI.MAX_INFO_VAL) {
      throw refuse(
          MPI.ERR_INFO_VALUE,
          "ERR_INFO_VALUE: the value of '%s' is null or longer than %d characters"
              .formatted(key, MPI.MAX_INFO_VAL));
    }
    live.put(key, value);
  }

  /** Returns a hint's value, or null if there is none. */
  public synchronized @Nullable String get(String key) throws MPIException {
    return hintsFor(key).get(key);
  }

  /** Removes a hint, which must be there. */
  public synchronized void delete(String key) throws MPIException {
    if (hintsFor(key).remove(key) == null) {
      throw refuse(MPI.ERR_INFO_NOKEY, "ERR_INFO_NOKEY: there is no hint '" + key + "'");
    }
  }

  /** Returns the number of hints. */
  public synchronized int size() throws MPIException {
    return MPI.COMM_WORLD.call(this::live).size();
  }

  /** Returns a hint's key by its position, from 0, in the order in which they were added. */
  public synchronized String getKey(int index) throws MPIException {
    List<String> keys = List.copyOf(MPI.COMM_WORLD.call(this::live).keySet());
    if (index < 0 || index >= keys.size()) {
      throw refuse(MPI.ERR_ARG, "ERR_ARG: there is no key " + index + " among " + keys.size());
    }
    return keys.get(index);
  }

  /** Returns an independent copy. */
  public Info dup() throws MPIException {
    return new Info(MPI.COMM_WORLD.call(this::snapshot));
  }

  /** As {@link #dup}, but throws a failure as an {@link IllegalStateException}. */
  @Override
  public Info clone() {
    return MPIException.unchecked(this::dup);
  }

  /** Makes this a null handle. Windows that were given the hints keep them. */
  @Override
  public synchronized void free() throws MPIException {
    MPI.COMM_WORLD.call(this::live);
    if (equals(ENVIRONMENT)) {
      throw refuse(MPI.ERR_INFO, "ERR_INFO: INFO_ENV cannot be freed");
    }
    BY_HANDLE.remove(handle);
    hints = null;
    handle = NULL_HANDLE;
  }

  /** Returns whether this is {@link MPI#INFO_NULL}, or has been freed. */
  public synchronized boolean isNull() {
    return hints == null;
  }

  /** Returns this object's number in this process: 0 if it is null, -1 if it is invalid (W11). */
  public synchronized int toHandle() throws MPIException {
    if (hints != null && handle == NULL_HANDLE) {
      handle = LAST_HANDLE.incrementAndGet();
      BY_HANDLE.put(handle, this);
    }
    return handle;
  }

  /** Returns the object with this number. A bad one gives an object that fails when it is used. */
  public static Info fromHandle(int handle) throws MPIException {
    return handle == NULL_HANDLE ? NULL : BY_HANDLE.getOrDefault(handle, INVALID);
  }

  private synchronized dev.oriel.Info snapshot() {
    dev.oriel.Info info = dev.oriel.Info.EMPTY;
    for (var hint : live().entrySet()) {
      info = info.with(hint.getKey(), hint.getValue());
    }
    return info;
  }

  private Map<String, String> live() {
    if (hints == null) {
      throw new RmaException(
          ErrorClass.INFO, "the info object is INFO_NULL, freed, or from an unknown handle");
    }
    return hints;
  }

  private Map<String, String> hintsFor(@Nullable String key) throws MPIException {
    Map<String, String> live = MPI.COMM_WORLD.call(this::live);
    if (key == null || key.isBlank() || key.length() > MPI.MAX_INFO_KEY) {
      throw refuse(
          MPI.ERR_INFO_KEY,
          "ERR_INFO_KEY: the key '%s' is null, blank or longer than %d characters"
              .formatted(key, MPI.MAX_INFO_KEY));
    }
    return live;
  }

  private static MPIException refuse(int errorClass, String message) {
    return MPI.COMM_WORLD.fail(new MPIException(errorClass, message));
  }
}
