package dev.oriel.support;

import dev.oriel.Assertion;
import dev.oriel.Communicator;
import dev.oriel.Datatype;
import dev.oriel.ErrorClass;
import dev.oriel.Op;
import dev.oriel.RmaException;
import dev.oriel.layout.Element;
import dev.oriel.layout.Layout;
import dev.oriel.layout.Packing;
import dev.oriel.layout.TypeMap;
import dev.oriel.memory.Ops;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import java.time.Duration;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The checks of arguments that several calls share. */
public final class Checks {
  /** Spares a call without any the array that its varargs would allocate. */
  public static final Assertion[] NO_ASSERTIONS = {};

  /** Never started, so that no segment is confined to it. */
  private static final Thread STRANGER =
      Thread.ofPlatform()
          .name("oriel-probe")
          .inheritInheritableThreadLocals(false)
          .unstarted(() -> {});

  private static final VarHandle TYPE_MAP = HiddenFields.find(Datatype.class, "map", TypeMap.class);

  private Checks() {}

  public static <T> T given(@Nullable T value, ErrorClass errorClass, String what) {
    if (value == null) {
      throw new RmaException(errorClass, "the " + what + " is null");
    }
    return value;
  }

  public static RmaException badRank(ErrorClass errorClass, int rank, int size) {
    return new RmaException(
        errorClass, "rank %d is not one of the ranks 0 to %d".formatted(rank, size - 1));
  }

  /** Checks an operation's or a lock's rank, and returns false for PROC_NULL. */
  public static boolean target(int rank, int size) {
    if (rank >= 0 && rank < size) {
      return true;
    } else if (rank == Communicator.PROC_NULL) {
      return false;
    }
    throw badRank(ErrorClass.RANK, rank, size);
  }

  @SuppressWarnings("EnumOrdinal")
  public static int bits(Assertion... assertions) {
    int bits = 0;
    for (Assertion assertion : given(assertions, ErrorClass.ASSERT, "array of assertions")) {
      bits |= 1 << given(assertion, ErrorClass.ASSERT, "assertion").ordinal();
    }
    return bits;
  }

  /** Returns the {@link #bits} of assertions, which must be among the accepted. */
  public static int assertions(Assertion[] assertions, int accepted) {
    int bits = bits(assertions);
    if ((bits & ~accepted) != 0) {
      var refused = Arrays.stream(assertions).filter(one -> (bits(one) & accepted) == 0).toList();
      throw new RmaException(ErrorClass.ASSERT, "the call does not accept " + refused);
    }
    return bits;
  }

  /** Returns a time that is not negative. One of centuries counts as for ever. */
  public static long nanos(@Nullable Duration time) {
    Duration given = given(time, ErrorClass.ARG, "time");
    if (given.isNegative()) {
      throw new RmaException(ErrorClass.ARG, "the time " + given + " is negative");
    }
    return given.toDays() > 36_500 ? Platform.FOREVER : given.toNanos();
  }

  public static TypeMap type(@Nullable Datatype type, String role) {
    return (TypeMap) TYPE_MAP.get(given(type, ErrorClass.TYPE, role));
  }

  /** Returns a type whose bytes are written, and so must all differ (D6). */
  public static TypeMap writtenType(@Nullable Datatype type, String role) {
    TypeMap map = type(type, role);
    if (!map.layout().isContiguous() && map.layout().overlaps()) {
      throw new RmaException(ErrorClass.TYPE, "the " + role + " lists some byte twice");
    }
    return map;
  }

  public static Element predefined(TypeMap type) {
    if (!type.predefined() || type.element() == null) {
      throw new RmaException(ErrorClass.TYPE, "the call needs a predefined type, not " + type);
    }
    return type.element();
  }

  public static void opSuits(Op op, Element element) {
    if (!Ops.allows(op, element)) {
      throw new RmaException(ErrorClass.OP, op + " is not defined for " + element);
    }
  }

  /** Returns the number of items that fill a buffer. */
  public static long items(MemorySegment buffer, TypeMap type) {
    long items = type.extent() == 0 ? 0 : buffer.byteSize() / type.extent();
    if (items * type.extent() != buffer.byteSize()) {
      throw new RmaException(
          ErrorClass.BUFFER,
          "a buffer of %d bytes is no whole number of %s, which takes %d"
              .formatted(buffer.byteSize(), type, type.extent()));
    }
    return items;
  }

  /** Returns the layout of those items. */
  public static Layout filling(MemorySegment buffer, TypeMap type) {
    return type.layout().repeat(items(buffer, type), type.extent());
  }

  public static MemorySegment buffer(@Nullable MemorySegment buffer, String role, boolean written) {
    return usable(buffer, role, Packing.fault(buffer, written));
  }

  public static MemorySegment buffer(
      @Nullable MemorySegment buffer, Layout layout, String role, boolean written) {
    return usable(buffer, role, Packing.fault(buffer, layout, written));
  }

  /** Returns a segment, or the view of a primitive array. */
  public static MemorySegment bufferOrArray(@Nullable Object buffer, String role, boolean written) {
    return buffer(
        buffer instanceof MemorySegment segment ? segment : view(buffer, role), role, written);
  }

  @SuppressWarnings("IfChainToSwitch") // A switch on types takes milliseconds to link.
  private static @Nullable MemorySegment view(@Nullable Object array, String role) {
    if (array instanceof byte[] bytes) {
      return MemorySegment.ofArray(bytes);
    } else if (array instanceof double[] doubles) {
      return MemorySegment.ofArray(doubles);
    } else if (array instanceof long[] longs) {
      return MemorySegment.ofArray(longs);
    } else if (array instanceof int[] ints) {
      return MemorySegment.ofArray(ints);
    } else if (array instanceof float[] floats) {
      return MemorySegment.ofArray(floats);
    } else if (array instanceof short[] shorts) {
      return MemorySegment.ofArray(shorts);
    } else if (array instanceof char[] chars) {
      return MemorySegment.ofArray(chars);
    } else if (array == null) {
      return null;
    }
    throw new RmaException(
        ErrorClass.BUFFER,
        "the %s is a %s, and not a MemorySegment or an array of numbers or chars"
            .formatted(role, array.getClass().getTypeName()));
  }

  private static MemorySegment usable(
      @Nullable MemorySegment buffer, String role, @Nullable String fault) {
    if (fault != null || buffer == null) {
      throw new RmaException(ErrorClass.BUFFER, "the " + role + " " + fault);
    }
    return buffer;
  }

  /** Returns memory that others may reach at any time. */
  public static MemorySegment exposable(@Nullable MemorySegment memory) {
    MemorySegment given = given(memory, ErrorClass.ARG, "memory");
    String fault =
        isConfined(given)
            ? "is confined to one thread, so the agent cannot serve it; allocate it from Arena.ofShared()"
            : Packing.fault(given, true);
    if (fault != null && given.byteSize() > 0) {
      throw new RmaException(ErrorClass.ARG, "the memory " + fault);
    }
    return given;
  }

  public static boolean isConfined(MemorySegment segment) {
    return !segment.isAccessibleBy(STRANGER);
  }

  public static void publishedName(@Nullable String name) {
    long length = given(name, ErrorClass.ARG, "name").codePoints().count();
    if (length == 0 || length > 127) {
      throw new RmaException(ErrorClass.ARG, "a name has 1 to 127 characters, not " + length);
    }
  }

  public static void fits(long sourceBytes, long destinationBytes) {
    if (sourceBytes > destinationBytes) {
      throw new RmaException(
          ErrorClass.TRUNCATE,
          "%d bytes do not fit a destination of %d".formatted(sourceBytes, destinationBytes));
    }
  }

  /** Says which call failed, on what. Turns the loss of a buffer's arena into its error class. */
  public static RmaException inCall(String call, Object where, RuntimeException e) {
    if (e instanceof RmaException failure) {
      var named =
          new RmaException(
              failure.errorClass(),
              call + " on " + where + ": " + e.getMessage(),
              e.getCause(),
              failure.isInDoubt());
      named.setStackTrace(e.getStackTrace());
      return named;
    } else if (e instanceof IllegalStateException) {
      return new RmaException(
          ErrorClass.BUFFER,
          call + " on " + where + ": an arena was closed while its memory was in use",
          e);
    }
    throw e;
  }
}
