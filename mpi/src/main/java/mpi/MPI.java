package mpi;

import dev.oriel.Communicator;
import dev.oriel.ErrorClass;
import dev.oriel.Interceptor;
import dev.oriel.RmaException;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.CharBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * The start and the end of a program, the constants, and buffers.
 *
 * <p>Every call in this package ignores a buffer's position and limit, and starts at its first
 * element: use {@code slice} to start elsewhere. A buffer may be direct or on the heap.
 */
public final class MPI {
  /** All the ranks of the job. */
  public static final Intracomm COMM_WORLD = new Intracomm();

  /** The calling rank alone. */
  public static final Intracomm COMM_SELF = new Intracomm();

  /** A byte. In arithmetic it is unsigned. */
  public static final Datatype BYTE = Datatype.predefined(dev.oriel.Datatype.UINT8, 1);

  /** The Java type of the same name. */
  public static final Datatype CHAR = Datatype.predefined(dev.oriel.Datatype.CHAR, 2),
      SHORT = Datatype.predefined(dev.oriel.Datatype.SHORT, 2),
      BOOLEAN = Datatype.predefined(dev.oriel.Datatype.BOOLEAN, 1),
      INT = Datatype.predefined(dev.oriel.Datatype.INT, 4),
      LONG = Datatype.predefined(dev.oriel.Datatype.LONG, 8),
      FLOAT = Datatype.predefined(dev.oriel.Datatype.FLOAT, 4),
      DOUBLE = Datatype.predefined(dev.oriel.Datatype.DOUBLE, 8);

  /** Two numbers: the real part, then the imaginary. */
  public static final Datatype
      FLOAT_COMPLEX = Datatype.predefined(dev.oriel.Datatype.FLOAT_COMPLEX, 4),
      DOUBLE_COMPLEX = Datatype.predefined(dev.oriel.Datatype.DOUBLE_COMPLEX, 8);

  /** A value and an int index, laid out like a C struct (T2). */
  public static final Datatype INT2 = Datatype.predefined(dev.oriel.Datatype.INT_INT, 1),
      SHORT_INT = Datatype.predefined(dev.oriel.Datatype.SHORT_INT, 1),
      LONG_INT = Datatype.predefined(dev.oriel.Datatype.LONG_INT, 1),
      FLOAT_INT = Datatype.predefined(dev.oriel.Datatype.FLOAT_INT, 1),
      DOUBLE_INT = Datatype.predefined(dev.oriel.Datatype.DOUBLE_INT, 1);

  /** The null datatype. */
  public static final Datatype DATATYPE_NULL = Datatype.nullType();

  /** The {@link dev.oriel.Op} of the same name. */
  public static final Op MAX = new Op(dev.oriel.Op.MAX),
      MIN = new Op(dev.oriel.Op.MIN),
      SUM = new Op(dev.oriel.Op.SUM),
      PROD = new Op(dev.oriel.Op.PROD),
      LAND = new Op(dev.oriel.Op.LAND),
      LOR = new Op(dev.oriel.Op.LOR),
      LXOR = new Op(dev.oriel.Op.LXOR),
      BAND = new Op(dev.oriel.Op.BAND),
      BOR = new Op(dev.oriel.Op.BOR),
      BXOR = new Op(dev.oriel.Op.BXOR),
      MAXLOC = new Op(dev.oriel.Op.MAXLOC),
      MINLOC = new Op(dev.oriel.Op.MINLOC),
      REPLACE = new Op(dev.oriel.Op.REPLACE),
      NO_OP = new Op(dev.oriel.Op.NO_OP);

  /** The null request, which is always complete. */
  public static final Request REQUEST_NULL = new Request(COMM_WORLD, null, null);

  /** The group with no members. */
  public static final Group GROUP_EMPTY = new Group(dev.oriel.Group.EMPTY);

  /** No hints, for the calls that make a window or a communicator. */
  public static final Info INFO_NULL = Info.NULL;

  /** Prints the error and its stack, and ends every rank. The default. */
  public static final Errhandler ERRORS_ARE_FATAL = Errhandler.FATAL;

  /** Makes the failed call throw an {@link MPIException}. */
  public static final Errhandler ERRORS_RETURN = Errhandler.RETURN;

  /** A rank on which every operation, lock and message does nothing. */
  public static final int PROC_NULL = Communicator.PROC_NULL;

  /** A wildcard for receives and probes. */
  public static final int ANY_SOURCE = Communicator.ANY_SOURCE, ANY_TAG = Communicator.ANY_TAG;

  /** No rank, index, color or count. */
  public static final int UNDEFINED = -32766;

  /** A result of a comparison, from the closest to the farthest. */
  public static final int IDENT = 0, CONGRUENT = 1, SIMILAR = 2, UNEQUAL = 3;

  /** A level of thread support. The highest is always in force. */
  public static final int THREAD_SINGLE = 0,
      THREAD_FUNNELED = 1,
      THREAD_SERIALIZED = 2,
      THREAD_MULTIPLE = 3;

  /** A type for {@link Win#lock}. */
  public static final int LOCK_EXCLUSIVE = 1, LOCK_SHARED = 2;

  /** A bit that stands for an {@link dev.oriel.Assertion}. */
  public static final int MODE_NOCHECK = 1,
      MODE_NOPRECEDE = 2,
      MODE_NOPUT = 4,
      MODE_NOSTORE = 8,
      MODE_NOSUCCEED = 16;

  /** A predefined key for {@link Win#getAttr}. */
  public static final int WIN_BASE = 7, WIN_SIZE = 8, WIN_DISP_UNIT = 9;

  /** A number that is never a key. */
  public static final int KEYVAL_INVALID = -1;

  /** One more than the characters that a window's name keeps. */
  public static final int MAX_OBJECT_NAME = 128;

  /** The most characters in that part of a hint. */
  public static final int MAX_INFO_KEY = 255, MAX_INFO_VAL = 1024;

  /** The code of a call that did not fail. */
  public static final int SUCCESS = 0;

  /** The {@link ErrorClass} of the same name. */
  public static final int ERR_BUFFER = 1,
      ERR_COUNT = 2,
      ERR_TYPE = 3,
      ERR_TAG = 4,
      ERR_COMM = 5,
      ERR_RANK = 6,
      ERR_REQUEST = 7,
      ERR_ROOT = 8,
      ERR_GROUP = 9,
      ERR_OP = 10,
      ERR_ARG = 13,
      ERR_TRUNCATE = 15,
      ERR_OTHER = 16,
      ERR_ASSERT = 22,
      ERR_BASE = 24,
      ERR_DISP = 26,
      ERR_INFO = 34,
      ERR_KEYVAL = 36,
      ERR_LOCKTYPE = 37,
      ERR_NO_MEM = 39,
      ERR_RMA_CONFLICT = 46,
      ERR_RMA_SYNC = 47,
      ERR_SIZE = 49,
      ERR_WIN = 53,
      ERR_RMA_RANGE = 68,
      ERR_RMA_ATTACH = 69,
      ERR_RMA_FLAVOR = 70,
      ERR_RMA_SHARED = 71,
      ERR_PROC_FAILED = 75,
      ERR_ERRHANDLER = 80,
      ERR_INTERRUPTED = 81,
      ERR_TIMEOUT = 82,
      ERR_LOCK_POISONED = 83;

  /** A hint's key is malformed, its value is malformed, or it is not there. */
  public static final int ERR_INFO_KEY = 31, ERR_INFO_VALUE = 33, ERR_INFO_NOKEY = 32;

  /** An error class that programs may name, and that is never raised. */
  public static final int ERR_TOPOLOGY = 11,
      ERR_DIMS = 12,
      ERR_UNKNOWN = 14,
      ERR_INTERN = 17,
      ERR_IN_STATUS = 18,
      ERR_PENDING = 19,
      ERR_ACCESS = 20,
      ERR_AMODE = 21,
      ERR_BAD_FILE = 23,
      ERR_CONVERSION = 25,
      ERR_DUP_DATAREP = 27,
      ERR_FILE_EXISTS = 28,
      ERR_FILE_IN_USE = 29,
      ERR_FILE = 30,
      ERR_IO = 35,
      ERR_NAME = 38,
      ERR_NOT_SAME = 40,
      ERR_NO_SPACE = 41,
      ERR_NO_SUCH_FILE = 42,
      ERR_PORT = 43,
      ERR_QUOTA = 44,
      ERR_READ_ONLY = 45,
      ERR_SERVICE = 48,
      ERR_SPAWN = 50,
      ERR_UNSUPPORTED_DATAREP = 51,
      ERR_UNSUPPORTED_OPERATION = 52,
      ERR_SYSRESOURCE = -2;

  /** No error code is greater. */
  public static final int ERR_LASTCODE = 92;

  private MPI() {}

  /** Joins the job that the environment describes, and returns the arguments as they are. */
  public static String[] Init(String[] args) throws MPIException {
    COMM_WORLD.run(Session::start);
    return args;
  }

  /** As {@link #Init}. Returns {@link #THREAD_MULTIPLE}, whichever level is required. */
  public static int InitThread(String[] args, int required) throws MPIException {
    if (required < THREAD_SINGLE || required > THREAD_MULTIPLE) {
      throw COMM_WORLD.fail(new RmaException(ErrorClass.ARG, required + " is no THREAD_ level"));
    }
    Init(args);
    return THREAD_MULTIPLE;
  }

  /** Returns {@link #THREAD_MULTIPLE}. */
  public static int queryThread() throws MPIException {
    COMM_WORLD.run(Session::check);
    return THREAD_MULTIPLE;
  }

  /** Releases the caller's locks, waits for the other ranks, ends all windows, and leaves. */
  public static void Finalize() throws MPIException {
    COMM_WORLD.run(Session::end);
  }

  /** Returns whether {@link #Init} has succeeded, even if {@link #Finalize} has followed. */
  public static boolean isInitialized() throws MPIException {
    return Session.isInitialized();
  }

  /** Returns whether {@link #Finalize} has been called. */
  public static boolean isFinalized() throws MPIException {
    return Session.isFinalized();
  }

  /** Returns the seconds since some moment that is fixed for this process. */
  public static double wtime() throws MPIException {
    return System.nanoTime() / 1e9;
  }

  /** Returns the unit in which {@link #wtime} counts, in seconds. */
  public static double wtick() throws MPIException {
    return 1e-9;
  }

  /** Returns the host's name. */
  public static String getProcessorName() throws MPIException {
    // InetAddress also resolves the name, which can stall or fail.
    Path kernel = Path.of("/proc/sys/kernel/hostname");
    try {
      return Files.isReadable(kernel)
          ? Files.readString(kernel).strip()
          : InetAddress.getLocalHost().getHostName();
    } catch (IOException e) {
      throw COMM_WORLD.fail(new RmaException(ErrorClass.OTHER, "the host has no name: " + e, e));
    }
  }

  /**
   * Adds an interceptor, before {@link #Init} (H6). An unchanged program gets those that its class
   * path lists as services of {@link Interceptor}.
   */
  public static void addInterceptor(Interceptor interceptor) throws MPIException {
    COMM_WORLD.run(
        () -> {
          Session.checkFresh();
          Profiling.add(Guarded.given(interceptor, ErrorClass.ARG, "interceptor"));
        });
  }

  /** Passes the level to each interceptor, and ignores the detail (H7). */
  public static void pControl(int level, @Nullable Object detail) throws MPIException {
    COMM_WORLD.run(() -> Session.cluster().profilingControl(level));
  }

  /** Returns a direct buffer of zeros, in the machine's byte order. */
  public static ByteBuffer newByteBuffer(int capacity) {
    return Buffers.allocate(capacity, Byte.BYTES);
  }

  /** Returns a direct buffer of zeros, in the machine's byte order. */
  public static CharBuffer newCharBuffer(int capacity) {
    return Buffers.allocate(capacity, Character.BYTES).asCharBuffer();
  }

  /** Returns a direct buffer of zeros, in the machine's byte order. */
  public static ShortBuffer newShortBuffer(int capacity) {
    return Buffers.allocate(capacity, Short.BYTES).asShortBuffer();
  }

  /** Returns a direct buffer of zeros, in the machine's byte order. */
  public static IntBuffer newIntBuffer(int capacity) {
    return Buffers.allocate(capacity, Integer.BYTES).asIntBuffer();
  }

  /** Returns a direct buffer of zeros, in the machine's byte order. */
  public static LongBuffer newLongBuffer(int capacity) {
    return Buffers.allocate(capacity, Long.BYTES).asLongBuffer();
  }

  /** Returns a direct buffer of zeros, in the machine's byte order. */
  public static FloatBuffer newFloatBuffer(int capacity) {
    return Buffers.allocate(capacity, Float.BYTES).asFloatBuffer();
  }

  /** Returns a direct buffer of zeros, in the machine's byte order. */
  public static DoubleBuffer newDoubleBuffer(int capacity) {
    return Buffers.allocate(capacity, Double.BYTES).asDoubleBuffer();
  }

  /** Returns a view of the bytes from an offset on, in the buffer's byte order. */
  public static ByteBuffer slice(ByteBuffer buffer, int offset) {
    return ((ByteBuffer) Buffers.tail(buffer, offset)).order(buffer.order());
  }

  /** Returns a view of the bytes from an offset on, in the machine's byte order. */
  public static ByteBuffer slice(byte[] array, int offset) {
    return slice(ByteBuffer.wrap(array).order(ByteOrder.nativeOrder()), offset);
  }

  /** Returns a view of the elements from an offset on. */
  public static CharBuffer slice(CharBuffer buffer, int offset) {
    return (CharBuffer) Buffers.tail(buffer, offset);
  }

  /** Returns a view of the elements from an offset on. */
  public static CharBuffer slice(char[] array, int offset) {
    return slice(CharBuffer.wrap(array), offset);
  }

  /** Returns a view of the elements from an offset on. */
  public static ShortBuffer slice(ShortBuffer buffer, int offset) {
    return (ShortBuffer) Buffers.tail(buffer, offset);
  }

  /** Returns a view of the elements from an offset on. */
  public static ShortBuffer slice(short[] array, int offset) {
    return slice(ShortBuffer.wrap(array), offset);
  }

  /** Returns a view of the elements from an offset on. */
  public static IntBuffer slice(IntBuffer buffer, int offset) {
    return (IntBuffer) Buffers.tail(buffer, offset);
  }

  /** Returns a view of the elements from an offset on. */
  public static IntBuffer slice(int[] array, int offset) {
    return slice(IntBuffer.wrap(array), offset);
  }

  /** Returns a view of the elements from an offset on. */
  public static LongBuffer slice(LongBuffer buffer, int offset) {
    return (LongBuffer) Buffers.tail(buffer, offset);
  }

  /** Returns a view of the elements from an offset on. */
  public static LongBuffer slice(long[] array, int offset) {
    return slice(LongBuffer.wrap(array), offset);
  }

  /** Returns a view of the elements from an offset on. */
  public static FloatBuffer slice(FloatBuffer buffer, int offset) {
    return (FloatBuffer) Buffers.tail(buffer, offset);
  }

  /** Returns a view of the elements from an offset on. */
  public static FloatBuffer slice(float[] array, int offset) {
    return slice(FloatBuffer.wrap(array), offset);
  }

  /** Returns a view of the elements from an offset on. */
  public static DoubleBuffer slice(DoubleBuffer buffer, int offset) {
    return (DoubleBuffer) Buffers.tail(buffer, offset);
  }

  /** Returns a view of the elements from an offset on. */
  public static DoubleBuffer slice(double[] array, int offset) {
    return slice(DoubleBuffer.wrap(array), offset);
  }
}
