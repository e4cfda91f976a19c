package mpi;

import dev.oriel.Communicator;
import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import java.lang.foreign.MemorySegment;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import mpi.Payload.Use;
import org.jspecify.annotations.Nullable;

/**
 * An ordered set of ranks that exchange messages and make windows. An {@code Object} buffer is a
 * primitive array or a {@link java.nio.Buffer}. Arguments that only a root needs are ignored on the
 * other ranks. Displacements count extents of their type, and shares that are received must not
 * overlap.
 */
public class Comm extends CommNonblocking implements Freeable, Cloneable {
  /** For {@link Intracomm#splitType}: the ranks on one host. */
  public static final int TYPE_SHARED = 0;

  private static final Labels.Keys KEYS = new Labels.Keys("Comm");

  final Labels labels = new Labels(KEYS);

  private volatile @Nullable Communicator communicator;
  private volatile dev.oriel.Info hints = dev.oriel.Info.EMPTY;

  /** Set if this came from {@link #iDup}. */
  private volatile @Nullable Request making;

  Comm() {}

  /** Returns the caller's rank. */
  public final int getRank() throws MPIException {
    return call(() -> live().rank());
  }

  /** Returns the number of ranks. */
  public final int getSize() throws MPIException {
    return call(() -> live().size());
  }

  /** Returns the ranks as a group. */
  public final Group getGroup() throws MPIException {
    return new Group(call(() -> live().group()));
  }

  /** Returns false: there are no intercommunicators. */
  public final boolean isInter() throws MPIException {
    call(this::live);
    return false;
  }

  /** Returns {@link MPI#CART} for a {@link CartComm}, and otherwise {@link MPI#UNDEFINED}. */
  public final int getTopology() throws MPIException {
    call(this::live);
    return this instanceof CartComm ? MPI.CART : MPI.UNDEFINED;
  }

  /**
   * Returns {@link MPI#IDENT} for one communicator, {@link MPI#CONGRUENT} for two of the same ranks
   * in the same order, and otherwise what {@link Group#compare} says of their groups.
   */
  public static int compare(Comm first, Comm second) throws MPIException {
    int groups = Group.compare(given(first).unseenGroup(), given(second).unseenGroup());
    return groups == MPI.IDENT && !first.equals(second) ? MPI.CONGRUENT : groups;
  }

  /**
   * Makes a communicator with the same ranks, attributes, hints and topology, whose messages never
   * match this one's.
   */
  public Comm dup() throws MPIException {
    return derive(twin(), live -> Optional.of(live.dup()));
  }

  /** As {@link #dup}, with other hints. */
  public Comm dupWithInfo(Info info) throws MPIException {
    Comm copy = twin();
    copy.hints = call(() -> Info.orEmpty(info));
    return derive(copy, live -> Optional.of(live.dup()));
  }

  /** Starts a {@link #dup}. The result can be used once its {@link #getRequest} is complete. */
  public Comm iDup() throws MPIException {
    Comm copy = twin();
    copy.handler = handler;
    var made = new AtomicReference<@Nullable Communicator>();
    Runnable landing = () -> Optional.ofNullable(made.get()).ifPresent(copy::bind);
    copy.making = started(() -> Flight.collective(live().idup(made), landing));
    return copy;
  }

  /** Returns the request of the {@link #iDup} that this came from, or null. */
  public final @Nullable Request getRequest() {
    return making;
  }

  /** As {@link #dup}, but throws a failure as an {@link IllegalStateException}. */
  @Override
  public Comm clone() {
    return MPIException.unchecked(this::dup);
  }

  /** Makes this a null handle. Its windows and pending messages go on (W12). */
  @Override
  public final void free() throws MPIException {
    run(
        () -> {
          Communicator live = live();
          if (equals(MPI.COMM_WORLD) || equals(MPI.COMM_SELF)) {
            throw new RmaException(ErrorClass.COMM, "COMM_WORLD and COMM_SELF cannot be freed");
          }
          live.close();
          communicator = null;
          making = null;
        });
  }

  /** Returns whether this has been freed, or came from a call that left the caller out. */
  @Override
  public final boolean isNull() {
    Request pending = making;
    return communicator == null && (pending == null || pending.isNull());
  }

  /** Ends the process of every rank of this communicator, with this exit status. */
  public final void abort(int status) throws MPIException {
    run(() -> live().abort(status));
  }

  /** Returns the name on this rank: at first empty, or such as {@code MPI_COMM_WORLD}. */
  public final String getName() throws MPIException {
    return call(() -> liveLabels().name());
  }

  /** Names the communicator on this rank. */
  public final void setName(String name) throws MPIException {
    run(() -> liveLabels().setName(name));
  }

  /** Returns a fresh object with the hints that were given. None of them has an effect. */
  public final Info getInfo() throws MPIException {
    call(this::live);
    return new Info(hints);
  }

  /** Merges hints into those that were given. */
  public final synchronized void setInfo(Info info) throws MPIException {
    call(this::live);
    for (var hint : call(() -> Info.of(info)).asMap().entrySet()) {
      hints = hints.with(hint.getKey(), hint.getValue());
    }
  }

  /** Returns a new key for {@link #setAttr}, valid on any communicator. */
  public static int createKeyval() throws MPIException {
    return MPI.COMM_WORLD.call(KEYS::create);
  }

  /** Retires a key. Values that are stored under it stay. */
  public static void freeKeyval(int keyval) throws MPIException {
    MPI.COMM_WORLD.run(() -> KEYS.free(keyval));
  }

  /** Stores a reference under a key, on this rank. */
  public final void setAttr(int keyval, @Nullable Object value) throws MPIException {
    run(() -> liveLabels().set(keyval, value));
  }

  /**
   * Returns the value under a key, or null. {@link MPI#WTIME_IS_GLOBAL} gives a Boolean, and the
   * other predefined keys an Integer.
   */
  public final @Nullable Object getAttr(int keyval) throws MPIException {
    call(this::live);
    return switch (keyval) {
      case MPI.TAG_UB -> Integer.MAX_VALUE;
      case MPI.HOST -> MPI.PROC_NULL;
      case MPI.IO -> MPI.ANY_SOURCE;
      case MPI.WTIME_IS_GLOBAL -> false;
      case MPI.APPNUM -> 0;
      case MPI.LASTUSEDCODE -> MPI.ERR_LASTCODE;
      case MPI.UNIVERSE_SIZE -> MPI.COMM_WORLD.size;
      default -> this.<@Nullable Object>call(() -> labels.get(keyval));
    };
  }

  /** Removes the value under a key, if there is one. */
  public final void deleteAttr(int keyval) throws MPIException {
    run(() -> liveLabels().delete(keyval));
  }

  /** Replaces each item of {@code inOut} by that of {@code in} combined with it, on this rank. */
  public static void reduceLocal(Object in, Object inOut, int count, Datatype type, Op op)
      throws MPIException {
    MPI.COMM_WORLD.run(() -> MPI.COMM_WORLD.reductions().reduceLocal(in, inOut, count, type, op));
  }

  /** Returns the bytes that {@link #pack} writes for these items. */
  public final int packSize(int count, Datatype type) throws MPIException {
    return call(
        () -> {
          var _ = live();
          long bytes = Datatype.of(type).contiguous(count).size();
          if (bytes > Integer.MAX_VALUE) {
            throw new RmaException(
                ErrorClass.COUNT,
                "%d items take %d bytes, more than an array has".formatted(count, bytes));
          }
          return (int) bytes;
        });
  }

  /** Writes items into an array at a position, without gaps, and returns the position after. */
  public final int pack(Object buf, int count, Datatype type, byte[] packed, int position)
      throws MPIException {
    return call(
        () -> {
          var _ = live();
          MemorySegment items = Payload.of(buf, count, type, Use.READ).bytes;
          Buffers.packed(packed, position, items.byteSize()).copyFrom(items);
          return position + (int) items.byteSize();
        });
  }

  /** Reads the items that {@link #pack} wrote at a position, and returns the position after. */
  public final int unpack(byte[] packed, int position, Object buf, int count, Datatype type)
      throws MPIException {
    return call(
        () -> {
          var _ = live();
          Payload in = Payload.of(buf, count, type, Use.WRITE);
          in.bytes.copyFrom(Buffers.packed(packed, position, in.bytes.byteSize()));
          in.store();
          return position + (int) in.bytes.byteSize();
        });
  }

  /** Returns an argument, or gives the world's handler the error that it is null. */
  static Comm given(@Nullable Comm comm) throws MPIException {
    return MPI.COMM_WORLD.call(() -> given(comm, ErrorClass.COMM, "communicator"));
  }

  @Override
  final Communicator live() {
    Session.check();
    Communicator live = communicator;
    if (live == null) {
      throw new RmaException(
          ErrorClass.COMM,
          isNull()
              ? "the communicator is null or has been freed"
              : "the communicator is still being made; wait for its getRequest() first");
    }
    return live;
  }

  final void bind(Communicator bound) {
    Profiling.runUnseen(
        () -> {
          ownRank = bound.rank();
          size = bound.size();
          bound.setErrorHandler((_, e) -> lastFailure = e);
        });
    communicator = bound;
  }

  /** Makes a new handle stand for a communicator, if the maker gives one, with this handler. */
  final <C extends Comm> C derive(C derived, Function<Communicator, Optional<Communicator>> maker)
      throws MPIException {
    derived.handler = handler;
    run(() -> maker.apply(live()).ifPresent(derived::bind));
    return derived;
  }

  /** Returns a null handle with this one's class and topology. */
  Comm blank() {
    return new Intracomm();
  }

  private Comm twin() {
    Comm twin = blank();
    twin.hints = hints;
    labels.copyTo(twin.labels);
    return twin;
  }

  private Group unseenGroup() throws MPIException {
    return new Group(call(() -> Profiling.unseen(live()::group)));
  }

  private Labels liveLabels() {
    var _ = live();
    return labels;
  }
}
