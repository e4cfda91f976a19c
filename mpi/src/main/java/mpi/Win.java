package mpi;

import dev.oriel.AttributeKey;
import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.Window;
import java.lang.foreign.MemorySegment;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.util.BitSet;
import java.util.Collection;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Memory that the ranks of a communicator expose to each other: one part for each rank. The
 * constructors are collective, and their sizes and units count elements of their buffer's type. A
 * new window's errors are fatal, whatever its communicator's handler (H2).
 */
public final class Win extends WinIntForms implements Freeable {
  /** The handle of the null window. */
  public static final int WIN_NULL = 0;

  /** Allocated memory that the others reach through operations. */
  public static final int FLAVOR_PRIVATE = 0;

  /** Allocated memory that the others can also load and store, through {@link #sharedQuery}. */
  public static final int FLAVOR_SHARED = 1;

  private static final int INVALID_HANDLE = -1;
  private static final Win NULL = new Win(WIN_NULL);
  private static final Win INVALID = new Win(INVALID_HANDLE);
  private static final Map<Integer, Win> BY_HANDLE = new ConcurrentHashMap<>();

  private final Addresses addresses = new Addresses();
  private volatile int handle;
  private volatile @Nullable Buffer base;

  /** Makes a window over the first {@code size} elements of a buffer, which it keeps alive (W1). */
  public Win(@Nullable Buffer base, int size, int dispUnit, Info info, Comm comm)
      throws MPIException {
    this(Creation.over(base, size, dispUnit, info, comm));
  }

  /**
   * Makes a window over zeroed memory that Oriel supplies: see {@link #getBuffer} (W2, W3).
   *
   * @param base gives the element type only, and may be empty
   * @param flavor {@link #FLAVOR_PRIVATE} or {@link #FLAVOR_SHARED}
   */
  public Win(int size, int dispUnit, Info info, Comm comm, @Nullable Buffer base, int flavor)
      throws MPIException {
    this(Creation.allocated(size, dispUnit, info, comm, base, flavor));
  }

  /** Makes a window with no memory, whose displacements come from {@link #getAddress} (W5). */
  public Win(Info info, Comm comm) throws MPIException {
    this(Creation.dynamic(info, comm));
  }

  private Win(Creation made) {
    super(made.window(), made.reversed());
    base = made.base();
    handle = Profiling.unseen(made.window()::handle);
    Profiling.runUnseen(() -> made.window().setErrorHandler((_, e) -> lastFailure = e));
    BY_HANDLE.put(handle, this);
  }

  private Win(int handle) {
    super(null, new BitSet());
    this.handle = handle;
  }

  /** Adds the first {@code size} elements of a buffer to a dynamic window (S4). */
  public void attach(@Nullable Buffer base, int size) throws MPIException {
    run(
        () -> {
          Window live = live();
          // Origins are not told of an attach, so they could not be warned of a wrong byte order.
          MemorySegment region = Buffers.exposed(base, size, true);
          addresses.onAttach(region, live.attach(region));
        });
  }

  /** Removes the attached memory that starts where the buffer does (W7). */
  public void detach(@Nullable Buffer base) throws MPIException {
    run(
        () -> {
          Window live = live();
          MemorySegment region = Buffers.location(base);
          live.detach(region);
          addresses.onDetach(region);
        });
  }

  /**
   * Returns the displacement at which origins find the start of a buffer in this dynamic window.
   * The buffer may be a slice of one that is attached.
   */
  public long getAddress(Buffer location) throws MPIException {
    return call(
        () -> {
          var _ = live();
          return addresses.of(Buffers.location(given(location, ErrorClass.ARG, "buffer")));
        });
  }

  /** Returns a view of this rank's part in the machine's byte order, if it is under 2 GiB. */
  public ByteBuffer getBuffer() throws MPIException {
    return call(() -> Buffers.view(live().memory()));
  }

  /** As {@link #getBuffer}, for any rank's part. It is empty if this rank cannot map that (W4). */
  public ByteBuffer sharedQuery(int rank) throws MPIException {
    return call(() -> Buffers.view(live().sharedQuery(rank)));
  }

  /** Returns the same window in Oriel's own API, whose failed calls just throw. */
  public Window getWindow() throws MPIException {
    return call(this::live);
  }

  /** Returns the ranks of the communicator that made the window (W9). */
  public Group getGroup() throws MPIException {
    return new Group(call(() -> live().group()));
  }

  /** Ends the window once every rank has called this, and makes this a null handle (W8). */
  @Override
  public void free() throws MPIException {
    try {
      run(() -> live().free());
    } finally {
      // A refused free leaves the window usable, and one that fails while it waits does not.
      if (Session.isRunning() && Session.cluster().window(handle).isEmpty() && !isNull()) {
        forget();
      }
    }
  }

  /** Returns whether the window has been freed, or came from a handle that names none. */
  @Override
  public boolean isNull() {
    return window == null;
  }

  /** Returns a new key for {@link #setAttr}, valid on any window (K1). */
  public static int createKeyval() throws MPIException {
    return MPI.COMM_WORLD.call(Keyvals::create);
  }

  /** Retires a key. Values that are stored under it stay (K6). */
  public static void freeKeyval(int keyval) throws MPIException {
    MPI.COMM_WORLD.run(() -> Keyvals.free(keyval));
  }

  /** Stores a reference under a key, on this rank. */
  public void setAttr(int keyval, @Nullable Object value) throws MPIException {
    run(() -> live().setAttribute(Keyvals.find(keyval, ErrorClass.KEYVAL), value));
  }

  /**
   * Returns the value under a key, or null. {@link MPI#WIN_SIZE} and {@link MPI#WIN_DISP_UNIT} give
   * bytes as an Integer, and {@link MPI#WIN_BASE} gives a Buffer. A part that is too large for
   * those gives a Long and a MemorySegment.
   */
  public @Nullable Object getAttr(int keyval) throws MPIException {
    Object value =
        this.<@Nullable Object>call(
            () -> live().attribute(Keyvals.find(keyval, ErrorClass.KEYVAL)).orElse(null));
    if (keyval == MPI.WIN_SIZE && value instanceof Long bytes && bytes <= Integer.MAX_VALUE) {
      return bytes.intValue();
    } else if (keyval == MPI.WIN_BASE && value instanceof MemorySegment memory) {
      Buffer own = base;
      return own != null
          ? own
          : memory.byteSize() > Buffers.MAX_BYTES ? memory : Buffers.view(memory);
    }
    return value;
  }

  /** Removes the value under a key, if there is one. A bad key is {@link MPI#ERR_OTHER} (S2). */
  public void deleteAttr(int keyval) throws MPIException {
    run(() -> live().deleteAttribute(Keyvals.find(keyval, ErrorClass.OTHER)));
  }

  /** Returns the name that this rank gave the window: at first the empty string (S3). */
  public String getName() throws MPIException {
    return call(() -> live().name());
  }

  /** Names the window on this rank (W10). */
  public void setName(String name) throws MPIException {
    run(() -> live().setName(name));
  }

  /** Returns a fresh object with the hints in force, defaults included (I3). */
  public Info getInfo() throws MPIException {
    return new Info(call(() -> live().info()));
  }

  /** Merges hints into those in force. Collective. INFO_NULL is refused (I2). */
  public void setInfo(Info info) throws MPIException {
    run(() -> live().setInfo(Info.of(info)));
  }

  /**
   * As {@link #setInfo(Info)}, on handles (S5). It never throws: a failure goes to the error
   * handler as usual, and if that returns, so does this, with the error's code.
   */
  public static int setInfo(int windowHandle, int infoHandle) {
    try {
      fromHandle(windowHandle).setInfo(Info.fromHandle(infoHandle));
      return MPI.SUCCESS;
    } catch (MPIException e) {
      return e.getErrorCode();
    }
  }

  /** Returns this window's number in this process: WIN_NULL once freed, -1 if invalid (W11). */
  public int toHandle() throws MPIException {
    return handle;
  }

  /** Returns the window with this number. A bad one gives a window that fails when it is used. */
  public static Win fromHandle(int handle) throws MPIException {
    return handle == WIN_NULL ? NULL : BY_HANDLE.getOrDefault(handle, INVALID);
  }

  static Collection<Win> open() {
    return BY_HANDLE.values();
  }

  boolean stores(AttributeKey<?> freedKey) {
    try {
      return Profiling.unseen(() -> live().hasAttribute(freedKey));
    } catch (RmaException _) {
      return false;
    }
  }

  private void forget() {
    BY_HANDLE.remove(handle);
    window = null;
    handle = WIN_NULL;
    base = null;
    forgetBuffers();
  }
}
