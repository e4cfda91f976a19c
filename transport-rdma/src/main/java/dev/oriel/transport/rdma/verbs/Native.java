package dev.oriel.transport.rdma.verbs;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;
import java.util.Arrays;
import java.util.Collections;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Calls into libibverbs, librdmacm and libc.
 *
 * <p>Every function used takes at most six integers or pointers, which 64-bit Linux passes in
 * registers. So one handle serves them all, which spares start-up the linking of thirty.
 */
@SuppressWarnings("restricted")
final class Native {
  /** The whole address space. */
  static final MemorySegment MEMORY = MemorySegment.NULL.reinterpret(Long.MAX_VALUE);

  private static final int ARGUMENTS = 6;
  private static final Linker LINKER = Linker.nativeLinker();
  private static final MethodHandle CALL =
      LINKER.downcallHandle(
          FunctionDescriptor.of(
              JAVA_LONG, Collections.nCopies(ARGUMENTS, JAVA_LONG).toArray(MemoryLayout[]::new)),
          Linker.Option.captureCallState("errno"));
  private static final MethodHandle OPERATION =
      LINKER.downcallHandle(FunctionDescriptor.of(JAVA_INT, JAVA_LONG, JAVA_LONG, JAVA_LONG));
  private static final ThreadLocal<MemorySegment> ERRNO =
      ThreadLocal.withInitial(() -> Arena.ofAuto().allocate(Linker.Option.captureStateLayout()));

  private final SymbolLookup libraries;
  private final Map<String, MemorySegment> functions = new ConcurrentHashMap<>();

  Native() throws IOException {
    libraries = load("libibverbs.so.1").or(load("librdmacm.so.1")).or(LINKER.defaultLookup());
  }

  private static SymbolLookup load(String name) throws IOException {
    try {
      return SymbolLookup.libraryLookup(name, Arena.global());
    } catch (IllegalArgumentException e) {
      throw new IOException(name + " cannot be loaded; install rdma-core", e);
    }
  }

  /** Calls one of a context's operations, which the headers reach by inline functions. */
  static int operate(MemorySegment function, long first, long second, long third) {
    try {
      return (int) OPERATION.invokeExact(function, first, second, third);
    } catch (RuntimeException | Error e) {
      throw e;
    } catch (Throwable e) {
      throw new AssertionError(e);
    }
  }

  /** Returns the whole result register, of which an {@code int} function sets the lower half. */
  long call(String name, long... arguments) {
    MemorySegment function = functions.computeIfAbsent(name, libraries::findOrThrow);
    long[] all = Arrays.copyOf(arguments, ARGUMENTS);
    try {
      return (long)
          CALL.invokeExact(function, ERRNO.get(), all[0], all[1], all[2], all[3], all[4], all[5]);
    } catch (RuntimeException | Error e) {
      throw e;
    } catch (Throwable e) {
      throw new AssertionError(e);
    }
  }

  /** Calls a function that returns a pointer, or null with {@code errno}. */
  long create(String name, long... arguments) throws IOException {
    long pointer = call(name, arguments);
    if (pointer == 0) {
      throw failure(name, errno());
    }
    return pointer;
  }

  /** Calls a function that returns 0, an error number, or -1 with {@code errno}. */
  int check(String name, long... arguments) throws IOException {
    int result = (int) call(name, arguments);
    if (result != 0) {
      throw failure(name, result > 0 ? result : errno());
    }
    return 0;
  }

  int errno() {
    return ERRNO.get().get(JAVA_INT, 0);
  }

  IOException failure(String name, int errno) {
    String text = MEMORY.getString(call("strerror", errno));
    boolean pins =
        name.equals("ibv_reg_mr")
            || name.endsWith("_cq")
            || name.endsWith("_srq")
            || name.endsWith("create_qp");
    return new IOException(
        name
            + " failed: "
            + text
            + (pins && (errno == Abi.ENOMEM || errno == Abi.EPERM)
                ? "; the locked-memory limit (ulimit -l) may be too low"
                : ""));
  }

  void setNonBlocking(int descriptor) throws IOException {
    check("fcntl", descriptor, Abi.F_SETFL, Abi.O_NONBLOCK);
  }

  /** Waits for input on any of the descriptors, and returns a bit for each that has some. */
  int awaitInput(int millis, int... descriptors) {
    try (Arena arena = Arena.ofConfined()) {
      long size = Abi.POLL.bytes();
      MemorySegment set = arena.allocate(size * descriptors.length, Long.BYTES);
      for (int i = 0; i < descriptors.length; i++) {
        set.set(JAVA_INT, i * size, descriptors[i]);
        set.set(JAVA_SHORT, i * size + Integer.BYTES, (short) Abi.POLLIN);
      }
      call("poll", set.address(), descriptors.length, millis);
      int ready = 0;
      for (int i = 0; i < descriptors.length; i++) {
        ready |= set.get(JAVA_SHORT, i * size + Integer.BYTES + Short.BYTES) != 0 ? 1 << i : 0;
      }
      return ready;
    }
  }

  /** Returns the address of a zeroed struct. */
  static long allocate(Arena arena, Abi.Struct struct) {
    return arena.allocate(struct.bytes(), Long.BYTES).address();
  }
}
