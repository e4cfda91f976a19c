package mpi;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import java.lang.foreign.ValueLayout;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.ToLongFunction;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The shape of a buffer (D1). A derived type must be committed before it carries data. Errors go to
 * the world's handler.
 *
 * <p>{@link #getSize}, {@link #getExtent} and {@link #getLb} count <em>buffer elements</em>: ints
 * for a type built from {@link MPI#INT}, floats for {@link MPI#FLOAT_COMPLEX}, and bytes for pairs
 * and structs.
 */
public final class Datatype implements Freeable, Cloneable {
  private static final Labels.Keys KEYS = new Labels.Keys("Datatype");
  private static final String NULL_TYPE = "a datatype is null, DATATYPE_NULL or freed";
  private static final long NOT_PLAIN = -1;

  /** Keeps a count times a plain type's size within 63 bits. */
  private static final long MAX_PLAIN_BYTES = 1L << 32;

  private record Repeat(long count, dev.oriel.Datatype type) {}

  /** The element of an array that holds such items. */
  final ValueLayout unit;

  final Signature signature;

  private final Labels labels = new Labels(KEYS);
  private final boolean predefined;

  /** Whether the data is one run of bytes, in order, that fills the extent. */
  private final boolean gapless;

  /** Whether it holds a number of several bytes, so that a buffer's byte order matters. */
  final boolean ordered;

  private volatile dev.oriel.@Nullable Datatype type;
  private volatile boolean committed;
  private volatile long plainBytes = NOT_PLAIN;

  /** Loops repeat one count. Threads may race for this: each record is whole and right. */
  private @Nullable Repeat last;

  private Datatype(
      dev.oriel.@Nullable Datatype type,
      ValueLayout unit,
      Signature signature,
      boolean ordered,
      boolean gapless,
      boolean predefined) {
    this.type = type;
    this.unit = unit;
    this.signature = signature;
    this.ordered = ordered;
    this.gapless = gapless;
    this.predefined = predefined;
  }

  static Datatype predefined(String name, dev.oriel.Datatype type, ValueLayout unit) {
    long size = type.size();
    boolean isPair = unit.byteSize() == 1 && size > 1;
    Signature signature = isPair ? Signature.pair(size) : Signature.element(size);
    var made = new Datatype(type, unit, signature, size > 1, size == type.extent(), true);
    made.markCommitted(type);
    made.labels.setName("MPI_" + name);
    return made;
  }

  static Datatype nullType() {
    return new Datatype(null, ValueLayout.JAVA_BYTE, Signature.of(List.of()), false, false, true);
  }

  /** Returns {@code count} items of a type, one extent apart. */
  public static Datatype createContiguous(int count, Datatype old) throws MPIException {
    return derive(old, true, type -> type.contiguous(count));
  }

  /** Returns {@code count} blocks, whose starts lie {@code stride} extents apart. */
  public static Datatype createVector(int count, int blockLength, int stride, Datatype old)
      throws MPIException {
    return derive(old, false, type -> type.vector(count, blockLength, stride));
  }

  /** As {@link #createVector}, with the stride in bytes. */
  public static Datatype createHVector(int count, int blockLength, int stride, Datatype old)
      throws MPIException {
    return derive(old, false, type -> type.hvector(count, blockLength, stride));
  }

  /** Returns blocks that each have their own length, and their own offset in extents. */
  public static Datatype createIndexed(int[] lengths, int[] offsets, Datatype old)
      throws MPIException {
    return derive(old, false, type -> type.indexed(widened(lengths), widened(offsets)));
  }

  /** As {@link #createIndexed}, with the offsets in bytes. */
  public static Datatype createHIndexed(int[] lengths, int[] offsets, Datatype old)
      throws MPIException {
    return derive(old, false, type -> type.hindexed(widened(lengths), widened(offsets)));
  }

  /** Returns blocks that each have their own length, offset in bytes, and type. */
  public static Datatype createStruct(int[] lengths, int[] offsets, Datatype[] types)
      throws MPIException {
    return MPI.COMM_WORLD.call(
        () -> {
          var parts =
              Arrays.stream(Guarded.given(types, ErrorClass.TYPE, "list of types"))
                  .map(Datatype::of)
                  .toArray(dev.oriel.Datatype[]::new);
          var struct = dev.oriel.Datatype.struct(widened(lengths), widened(offsets), parts);
          var runs = new ArrayList<Signature.Run>();
          for (int i = 0; i < parts.length; i++) {
            runs.add(new Signature.Run(types[i].signature, lengths[i] * parts[i].size()));
          }
          boolean ordered = Arrays.stream(types).anyMatch(part -> part.ordered);
          return new Datatype(
              struct, ValueLayout.JAVA_BYTE, Signature.of(runs), ordered, false, false);
        });
  }

  /** Returns the same elements with another lower bound and extent, both in bytes (D2). */
  public static Datatype createResized(Datatype old, int lb, int extent) throws MPIException {
    return derive(old, false, type -> type.resized(lb, extent));
  }

  /** Allows the type to carry data. */
  public void commit() throws MPIException {
    MPI.COMM_WORLD.run(() -> markCommitted(of(this)));
  }

  /** Makes this a null handle. Transfers under way and types derived from it go on (W12). */
  @Override
  public void free() throws MPIException {
    MPI.COMM_WORLD.run(
        () -> {
          dev.oriel.Datatype freed = of(this);
          if (predefined) {
            throw new RmaException(ErrorClass.TYPE, "the predefined " + freed + " cannot be freed");
          }
          plainBytes = NOT_PLAIN;
          type = null;
          last = null;
        });
  }

  /** Returns a copy with the same attributes, which is committed if this is. */
  public Datatype dup() throws MPIException {
    return MPI.COMM_WORLD.call(() -> copyOf(this));
  }

  /** As {@link #dup}, but throws a failure as an {@link IllegalStateException}. */
  @Override
  public Datatype clone() {
    return MPIException.unchecked(this::dup);
  }

  /** Returns the buffer elements of data, without gaps; {@link MPI#UNDEFINED} if past an int. */
  public int getSize() throws MPIException {
    return inElements(dev.oriel.Datatype::size);
  }

  /** Returns the buffer elements between two items; {@link MPI#UNDEFINED} if past an int. */
  public int getExtent() throws MPIException {
    return inElements(dev.oriel.Datatype::extent);
  }

  /** Returns the buffer element where the extent begins; {@link MPI#UNDEFINED} if past an int. */
  public int getLb() throws MPIException {
    return inElements(dev.oriel.Datatype::lowerBound);
  }

  /** As {@link #getLb}, for where the data begins, whatever the type was resized to. */
  public int getTrueLb() throws MPIException {
    return inElements(dev.oriel.Datatype::trueLowerBound);
  }

  /** As {@link #getExtent}, from the lowest element of data to the highest. */
  public int getTrueExtent() throws MPIException {
    return inElements(dev.oriel.Datatype::trueExtent);
  }

  /** Returns the name: at first empty, or such as {@code MPI_INT} for a predefined type. */
  public String getName() throws MPIException {
    return MPI.COMM_WORLD.call(() -> labels().name());
  }

  /** Names the type. */
  public void setName(String name) throws MPIException {
    MPI.COMM_WORLD.run(() -> labels().setName(name));
  }

  /** Returns a new key for {@link #setAttr}, valid on any type. */
  public static int createKeyval() throws MPIException {
    return MPI.COMM_WORLD.call(KEYS::create);
  }

  /** Retires a key. Values that are stored under it stay. */
  public static void freeKeyval(int keyval) throws MPIException {
    MPI.COMM_WORLD.run(() -> KEYS.free(keyval));
  }

  /** Stores a reference under a key. */
  public void setAttr(int keyval, @Nullable Object value) throws MPIException {
    MPI.COMM_WORLD.run(() -> labels().set(keyval, value));
  }

  /** Returns the value under a key, or null. */
  public @Nullable Object getAttr(int keyval) throws MPIException {
    return MPI.COMM_WORLD.<@Nullable Object>call(() -> labels().get(keyval));
  }

  /** Removes the value under a key, if there is one. */
  public void deleteAttr(int keyval) throws MPIException {
    MPI.COMM_WORLD.run(() -> labels().delete(keyval));
  }

  /** Returns whether this is {@link MPI#DATATYPE_NULL}, or has been freed. */
  public boolean isNull() {
    return type == null;
  }

  /** Returns Oriel's type, committed or not. */
  static dev.oriel.Datatype of(@Nullable Datatype handle) {
    dev.oriel.Datatype type = handle == null ? null : handle.type;
    if (type == null) {
      throw new RmaException(ErrorClass.TYPE, NULL_TYPE);
    }
    return type;
  }

  /** Returns Oriel's type, or refuses one that cannot carry data. */
  static dev.oriel.Datatype committed(@Nullable Datatype handle) {
    String fault = fault(handle);
    if (fault != null) {
      throw new RmaException(ErrorClass.TYPE, fault);
    }
    return of(handle);
  }

  /** Returns a duplicate, which stays usable when the program frees the original (W12). */
  static Datatype copyOf(Datatype old) {
    dev.oriel.Datatype live = of(old);
    var copy = new Datatype(live, old.unit, old.signature, old.ordered, old.gapless, false);
    old.labels.copyTo(copy.labels);
    if (old.committed) {
      copy.markCommitted(live);
    }
    return copy;
  }

  /** Returns why a type cannot carry data, or null if it can. */
  static @Nullable String fault(@Nullable Datatype handle) {
    if (handle == null || handle.type == null) {
      return NULL_TYPE;
    }
    return handle.committed ? null : handle.type + " has not been committed";
  }

  /** Returns Oriel's type for a count of items. It is null if the type has a {@link #fault}. */
  @SuppressWarnings("NullAway")
  static dev.oriel.Datatype times(long count, @Nullable Datatype handle) {
    if (count < 0) {
      throw new RmaException(ErrorClass.COUNT, "the count " + count + " is negative");
    }
    dev.oriel.Datatype type = handle != null && handle.committed ? handle.type : null;
    if (type == null || count == 1) {
      return type;
    }
    Repeat repeat = handle.last;
    if (repeat == null || repeat.count != count) {
      repeat = new Repeat(count, type.contiguous(count));
      handle.last = repeat;
    }
    return repeat.type;
  }

  /** Returns the bytes of a count of items if they are valid and form one run, or else -1. */
  static long plainBytes(int count, @Nullable Datatype handle) {
    long each = handle == null ? NOT_PLAIN : handle.plainBytes;
    return each < 0 || count < 0 ? NOT_PLAIN : each * count;
  }

  private Labels labels() {
    var _ = of(this);
    return labels;
  }

  private void markCommitted(dev.oriel.Datatype live) {
    committed = true;
    plainBytes = gapless && live.size() < MAX_PLAIN_BYTES ? live.size() : NOT_PLAIN;
  }

  private int inElements(ToLongFunction<dev.oriel.Datatype> bytes) throws MPIException {
    long elements = MPI.COMM_WORLD.call(() -> bytes.applyAsLong(of(this))) / unit.byteSize();
    return elements == (int) elements ? (int) elements : MPI.UNDEFINED;
  }

  private static Datatype derive(
      Datatype old, boolean addsNoGaps, UnaryOperator<dev.oriel.Datatype> constructor)
      throws MPIException {
    dev.oriel.Datatype made = MPI.COMM_WORLD.call(() -> constructor.apply(of(old)));
    return new Datatype(
        made, old.unit, old.signature, old.ordered, addsNoGaps && old.gapless, false);
  }

  private static long[] widened(int[] numbers) {
    return Arrays.stream(Guarded.given(numbers, ErrorClass.ARG, "list of lengths or offsets"))
        .asLongStream()
        .toArray();
  }
}
