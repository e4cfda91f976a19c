package dev.oriel.window;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.oriel.ErrorClass;
import dev.oriel.Info;
import dev.oriel.RmaException;
import dev.oriel.WindowFlavor;
import dev.oriel.bootstrap.LocalPeers;
import dev.oriel.collective.Collective;
import dev.oriel.comm.CollectiveCalls;
import dev.oriel.progress.Engine;
import dev.oriel.shm.LocalProcess;
import dev.oriel.shm.MappingBudget;
import dev.oriel.shm.SharedFile.Ticket;
import dev.oriel.support.Checks;
import dev.oriel.wire.Team;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Makes one window, in steps that each end in an exchange. A step that fails on one rank fails on
 * all, so either every rank gets the window or every rank throws (W13).
 */
@SuppressWarnings("EnumOrdinal") // All ranks run the same protocol version.
public final class WindowFactory {
  /** What each rank tells the others after a step. */
  private static final int ERROR = 0;

  private static final int FLAVOR = 1;
  private static final int CONTEXT = 2;
  private static final int SIZE = 3;
  private static final int UNIT = 4;
  private static final int ALIGNMENT = 5;
  private static final int PADDED = 6;
  private static final int PID = 7;
  private static final int START_TIME = 8;
  private static final int OFFSET = 9;
  private static final int TICKET = 10;
  private static final int FIELDS = TICKET + Ticket.NUMBERS;

  /** How much of its reason a rank that fails tells the others. */
  private static final int REASON_BYTES = 512;

  private final Engine engine;
  private final WindowAssembler assembler;
  private final LocalPeers localPeers;
  private final Team parent;
  private final CollectiveCalls collectives;
  private final WindowMemory memory;
  private final long[] mine = new long[FIELDS];
  private long[] all = {};
  private long[] starts = {};
  private boolean failedEverywhere;
  private Info hints = Info.EMPTY;
  private @Nullable WindowState window;

  public WindowFactory(
      Engine engine,
      WindowAssembler assembler,
      LocalPeers localPeers,
      WindowMemory memory,
      Team parent,
      CollectiveCalls collectives) {
    this.engine = engine;
    this.assembler = assembler;
    this.localPeers = localPeers;
    this.memory = memory;
    this.parent = parent;
    this.collectives = collectives;
  }

  public WindowState allocate(long size, int unit, Info info) {
    return make(
        WindowFlavor.ALLOCATE,
        size,
        unit,
        info,
        () -> memory.allocate(size, mine[ALIGNMENT]),
        this::mapLocalParts);
  }

  public WindowState allocateShared(long size, int unit, Info info) {
    return make(WindowFlavor.SHARED, size, unit, info, this::checkOneHost, this::mapOneFile);
  }

  public WindowState create(MemorySegment given, int unit, Info info) {
    long size = given == null ? 0 : given.byteSize();
    return make(
        WindowFlavor.CREATE,
        size,
        unit,
        info,
        () -> memory.adopt(Checks.exposable(given)),
        () -> {});
  }

  public WindowState createDynamic(Info info) {
    return make(WindowFlavor.DYNAMIC, 0, 1, info, () -> memory.adopt(MemorySegment.NULL), () -> {});
  }

  /** {@code supply} provides this rank's part, and {@code map} the others'. */
  private WindowState make(
      WindowFlavor flavor, long size, int unit, Info info, Runnable supply, Runnable map) {
    try {
      step(
          FIELDS,
          () -> {
            describe(flavor, size, unit, info);
            supply.run();
          });
      checkFlavors();
      if (flavor == WindowFlavor.SHARED) {
        offerOneFile();
      }
      // Nobody may use the window until everybody can serve it.
      step(
          1,
          () -> {
            map.run();
            install(flavor);
          });
      return requireNonNull(window);
    } catch (RuntimeException e) {
      WindowState unwanted = window;
      if (unwanted != null && failedEverywhere) {
        // Some rank has no window, and would never come to the barrier that ends one.
        engine.locked(unwanted::release);
      } else if (unwanted != null) {
        engine.locked(unwanted::close);
      } else {
        memory.release();
      }
      throw e;
    } finally {
      memory.endOffer();
    }
  }

  private void describe(WindowFlavor flavor, long size, int unit, Info info) {
    hints =
        Hints.atCreation(
            Checks.given(info, ErrorClass.INFO, "info object"), flavor == WindowFlavor.SHARED);
    if (size < 0) {
      throw new RmaException(ErrorClass.SIZE, "the size " + size + " is negative");
    } else if (unit <= 0) {
      throw new RmaException(ErrorClass.DISP, "the displacement unit " + unit + " is not positive");
    }
    engine.locked(() -> mine[CONTEXT] = assembler.contexts().newId());
    mine[FLAVOR] = flavor.ordinal();
    mine[SIZE] = size;
    mine[UNIT] = unit;
    mine[ALIGNMENT] = Hints.alignment(hints);
    mine[PADDED] = Hints.isSet(hints, Hints.NONCONTIGUOUS) ? 1 : 0;
    if (flavor == WindowFlavor.SHARED || localPeers.isRequired()) {
      MappingBudget.OF_PROCESS.forgetShortage();
    }
    if (flavor == WindowFlavor.SHARED
        || (flavor == WindowFlavor.ALLOCATE && localPeers.isWilling())) {
      LocalProcess process = localPeers.sharedMemory.self();
      if (process.pid() == 0) {
        // Without it, the others would not agree with this rank on its slot in their lock words.
        throw new RmaException(
            ErrorClass.RMA_SHARED, "this process's entry in /proc cannot be read");
      }
      mine[PID] = process.pid();
      mine[START_TIME] = process.startTime();
    }
  }

  private void mapLocalParts() {
    for (int rank = 0; rank < parent.size(); rank++) {
      if (rank != parent.rank()) {
        Ticket ticket = Ticket.of(all, FIELDS * rank + TICKET);
        memory.map(rank, ticket, field(rank, OFFSET), field(rank, SIZE));
      }
    }
  }

  private void checkOneHost() {
    for (int rank = 0; rank < parent.size(); rank++) {
      if (!localPeers.isOnThisHost(parent.worldRank(rank))) {
        throw new RmaException(
            ErrorClass.RMA_SHARED,
            "rank " + rank + " is on another host; split the communicator by host first");
      }
    }
  }

  /** Lays the parts out one after another, with padding only if every rank allows it (W3). */
  private void offerOneFile() {
    long alignment = Arrays.stream(column(ALIGNMENT)).max().orElseThrow();
    boolean padded = Arrays.stream(column(PADDED)).allMatch(allows -> allows != 0);
    starts = new long[parent.size() + 1];
    for (int rank = 0; rank < parent.size(); rank++) {
      // No host has 2^46 bytes, and 2^16 such parts still fit a long.
      long end = starts[rank] + Math.min(field(rank, SIZE), 1L << 46);
      starts[rank + 1] = padded ? Math.ceilDiv(end, alignment) * alignment : end;
    }
    step(
        FIELDS,
        () -> {
          if (parent.rank() == 0) {
            memory.offerAll(starts[parent.size()], alignment);
          }
        });
  }

  private void mapOneFile() {
    memory.mapAll(
        Ticket.of(all, TICKET), rank -> field(0, OFFSET) + starts[rank], rank -> field(rank, SIZE));
  }

  private void install(WindowFlavor flavor) {
    long[] contexts = column(CONTEXT);
    long[] sizes = column(SIZE);
    long[] units = column(UNIT);
    var team =
        new Team(parent.group(), parent.worldGroup(), parent.rank(), rank -> (int) contexts[rank]);

    var shape = new WindowState.Shape(flavor, rank -> sizes[rank], rank -> (int) units[rank]);
    engine.locked(
        () -> {
          WindowState made = assembler.assemble(team, shape, memory, this::process);
          made.setHints(hints);
          window = made;
        });
  }

  private LocalProcess process(int rank) {
    boolean local = localPeers.isOnThisHost(parent.worldRank(rank));
    return new LocalProcess(local ? field(rank, PID) : 0, field(rank, START_TIME));
  }

  /** Runs this rank's share of a step, and exchanges the first {@code fields} of its outcome. */
  private void step(int fields, Runnable action) {
    RmaException own = null;
    try {
      action.run();
      mine[OFFSET] = memory.offsetInFile();
      System.arraycopy(memory.ticket().numbers(), 0, mine, TICKET, Ticket.NUMBERS);
    } catch (RuntimeException | OutOfMemoryError e) {
      // Whatever went wrong, the others are waiting to hear.
      own =
          e instanceof RmaException known
              ? known
              : new RmaException(
                  e instanceof Error ? ErrorClass.NO_MEM : ErrorClass.OTHER, e.toString(), e);
      mine[ERROR] = own.errorClass().ordinal() + 1L;
    }
    try {
      all = collectives.allGather(Collective.MAKE_WINDOW, Arrays.copyOf(mine, fields));
    } catch (RmaException e) {
      if (own == null || own.errorClass() == ErrorClass.RMA_SHARED) {
        throw e;
      }
      own.addSuppressed(e);
      throw own;
    }
    for (int rank = 0; rank < parent.size(); rank++) {
      if (all[fields * rank + ERROR] != 0) {
        failedEverywhere = true;
        ErrorClass errorClass = ErrorClass.values()[(int) all[fields * rank + ERROR] - 1];
        String reason = reasonOf(rank, own);
        if (errorClass == ErrorClass.RMA_SHARED) {
          // A file is also out of reach if its owner has just died, which makes this throw.
          collectives.allGather(Collective.MAKE_WINDOW, 0);
        }
        throw own != null
            ? own
            : new RmaException(errorClass, "rank " + rank + " could not make its part: " + reason);
      }
    }
  }

  /** Has the first rank that failed tell all the others why. */
  private String reasonOf(int rank, @Nullable RmaException own) {
    String known = own == null ? "" : String.valueOf(own.getMessage());
    byte[] text = Arrays.copyOf(known.getBytes(UTF_8), REASON_BYTES);
    try {
      collectives.run(collectives.call(Collective.BROADCAST).root(rank).buffers(text, text));
      return new String(text, UTF_8).trim();
    } catch (RmaException e) {
      return "its reason did not arrive: " + e.getMessage();
    }
  }

  private void checkFlavors() {
    for (int rank = 0; rank < parent.size(); rank++) {
      if (field(rank, FLAVOR) != field(0, FLAVOR)) {
        throw new RmaException(
            ErrorClass.RMA_FLAVOR, "ranks 0 and " + rank + " are making different kinds of window");
      }
    }
  }

  private long field(int rank, int field) {
    return all[FIELDS * rank + field];
  }

  private long[] column(int field) {
    return IntStream.range(0, parent.size()).mapToLong(rank -> field(rank, field)).toArray();
  }
}
