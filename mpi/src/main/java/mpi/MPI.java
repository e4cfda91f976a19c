package mpi;

import static java.lang.foreign.ValueLayout.JAVA_BOOLEAN;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_CHAR;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;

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
  public static final Datatype BYTE =
      Datatype.predefined("BYTE", dev.oriel.Datatype.UINT8, JAVA_BYTE);

  /** The Java type of the same name. */
  public static final Datatype
      CHAR = Datatype.predefined("CHAR", dev.oriel.Datatype.CHAR, JAVA_CHAR),
      SHORT = Datatype.predefined("SHORT", dev.oriel.Datatype.SHORT, JAVA_SHORT),
      BOOLEAN = Datatype.predefined("BOOLEAN", dev.oriel.Datatype.BOOLEAN, JAVA_BOOLEAN),
      INT = Datatype.predefined("INT", dev.oriel.Datatype.INT, JAVA_INT),
      LONG = Datatype.predefined("LONG", dev.oriel.Datatype.LONG, JAVA_LONG),
      FLOAT = Datatype.predefined("FLOAT", dev.oriel.Datatype.FLOAT, JAVA_FLOAT),
      DOUBLE = Datatype.predefined("DOUBLE", dev.oriel.Datatype.DOUBLE, JAVA_DOUBLE);

  /** Two numbers: the real part, then the imaginary. */
  public static final Datatype
      FLOAT_COMPLEX =
          Datatype.predefined("FLOAT_COMPLEX", dev.oriel.Datatype.FLOAT_COMPLEX, JAVA_FLOAT),
      DOUBLE_COMPLEX =
          Datatype.predefined("DOUBLE_COMPLEX", dev.oriel.Datatype.DOUBLE_COMPLEX, JAVA_DOUBLE);

  /** A value and an int index, laid out like a C struct (T2). */
  public static final Datatype
      INT2 = Datatype.predefined("INT2", dev.oriel.Datatype.INT_INT, JAVA_BYTE),
      SHORT_INT = Datatype.predefined("SHORT_INT", dev.oriel.Datatype.SHORT_INT, JAVA_BYTE),
      LONG_INT = Datatype.predefined("LONG_INT", dev.oriel.Datatype.LONG_INT, JAVA_BYTE),
      FLOAT_INT = Datatype.predefined("FLOAT_INT", dev.oriel.Datatype.FLOAT_INT, JAVA_BYTE),
      DOUBLE_INT = Datatype.predefined("DOUBLE_INT", dev.oriel.Datatype.DOUBLE_INT, JAVA_BYTE);

  /** A byte of what {@link Comm#pack} has written. */
  public static final Datatype PACKED =
      Datatype.predefined("PACKED", dev.oriel.Datatype.BYTE, JAVA_BYTE);

  /** Reads and writes the pairs of {@link #INT2}. */
  public static final Int2 int2 = new Int2();

  /** Reads and writes the pairs of {@link #SHORT_INT}. */
  public static final ShortInt shortInt = new ShortInt();

  /** Reads and writes the pairs of {@link #LONG_INT}. */
  public static final LongInt longInt = new LongInt();

  /** Reads and writes the pairs of {@link #FLOAT_INT}. */
  public static final FloatInt floatInt = new FloatInt();

  /** Reads and writes the pairs of {@link #DOUBLE_INT}. */
  public static final DoubleInt doubleInt = new DoubleInt();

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
  public static final Request REQUEST_NULL = new Request(COMM_WORLD, null);

  /** The group with no members. */
  public static final Group GROUP_EMPTY = new Group(dev.oriel.Group.EMPTY);

  /** No hints, for the calls that make a window or a communicator. */
  public static final Info INFO_NULL = Info.NULL;

  /**
   * From {@link #Init} on, describes the process: {@code maxprocs}, {@code arch}, {@code wdir} and
   * {@code thread_level}.
   */
  public static final Info INFO_ENV = Info.ENVIRONMENT;

  /** Prints the error and its stack, and ends every rank. The default. */
  public static final Errhandler ERRORS_ARE_FATAL = Errhandler.FATAL;

  /** As {@link #ERRORS_ARE_FATAL}, but on a communicator it is {@link Comm#abort} of that one. */
  public static final Errhandler ERRORS_ABORT = Errhandler.ABORT;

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

  /** A predefined key for {@link Comm#getAttr}. */
  public static final int TAG_UB = 0,
      HOST = 1,
      IO = 2,
      WTIME_IS_GLOBAL = 3,
      APPNUM = 4,
      LASTUSEDCODE = 5,
      UNIVERSE_SIZE = 6;

  /** A predefined key for {@link Win#getAttr}. */
  public static final int WIN_BASE = 7, WIN_SIZE = 8, WIN_DISP_UNIT = 9;

  /** A number that is never a key. */
  public static final int KEYVAL_INVALID = -1;

  /** The topology of a {@link CartComm}. */
  public static final int CART = 1;

  /** The edition of the MPI standard whose calls this package follows. */
  public static final int VERSION = 3, SUBVERSION = 1;

  /** The bytes that programs add for each message when they size a buffer to attach. */
  public static final int BSEND_OVERHEAD = 128;

  /** One more than the characters that a name keeps. */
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
      ERR_NOT_SAME = 40,
      ERR_RMA_CONFLICT = 46,
      ERR_RMA_SYNC = 47,
      ERR_SIZE = 49,
      ERR_WIN = 53,
      ERR_RMA_RANGE = 68,
      ERR_RMA_ATTACH = 69,
      ERR_RMA_FLAVOR = 70,
      ERR_RMA_SHARED = 71,
      ERR_PROC_FAILED = 75,
      ERR_REVOKED = 77,
      ERR_ERRHANDLER = 80,
      ERR_INTERRUPTED = 81,
      ERR_TIMEOUT = 82,
      ERR_LOCK_POISONED = 83;

  /** A hint's key is malformed, its value is malformed, or it is not there. */
  public static final int ERR_INFO_KEY = 31, ERR_INFO_VALUE = 33, ERR_INFO_NOKEY = 32;

  /** A grid has more places than there are ranks, or its dimensions are malformed. */
  public static final int ERR_TOPOLOGY = 11, ERR_DIMS = 12;

  /** An error class that programs may name, and that is never raised. */
  public static final int ERR_UNKNOWN = 14,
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
      ERR_NO_SPACE = 41,
      ERR_NO_SUCH_FILE = 42,
      ERR_PORT = 43,
      ERR_QUOTA = 44,
      ERR_READ_ONLY = 45,
      ERR_SERVICE = 48,
      ERR_SPAWN = 50,
      ERR_UNSUPPORTED_DATAREP = 51,
      ERR_UNSUPPORTED_OPERATION = 52,
      ERR_PROC_ABORTED = 74,
      ERR_SYSRESOURCE = -2;

  /** No error code is greater. */
  public static final int ERR_LASTCODE = 92;

  /** Creates an object with no use of its own: every member is static. */
  public MPI() {}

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

  /** Returns whether the calling thread is the one that called {@link #Init}. */
  public static boolean isThreadMain() throws MPIException {
    return COMM_WORLD.call(Session::isMainThread);
  }

  /** Returns {@link #VERSION} and {@link #SUBVERSION}. */
  public static Version getVersion() {
    return new Version();
  }

  /** Returns the library's name, and its version if it was loaded from its jar. */
  public static String getLibVersion() {
    String version = MPI.class.getPackage().getImplementationVersion();
    return version == null ? "Oriel" : "Oriel " + version;
  }

  /**
   * Keeps an array until {@link #detachBuffer}. Buffered sends make their copies on the heap, so
   * they neither need the array nor are limited by its length.
   */
  public static void attachBuffer(byte[] buffer) throws MPIException {
    COMM_WORLD.run(() -> BufferedSends.attach(buffer));
  }

  /** Waits until all buffered messages have left, and returns the attached array, or null. */
  public static byte @Nullable [] detachBuffer() throws MPIException {
    return COMM_WORLD.<byte @Nullable []>call(BufferedSends::detach);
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

  /** Passes the level to each interceptor while MPI is running, and ignores the detail (H7). */
  public static void pControl(int level, @Nullable Object detail) {
    if (Session.isRunning()) {
      Session.cluster().profilingControl(level);
    }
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
