package dev.oriel.runtime;

import dev.oriel.ErrorClass;
import dev.oriel.Info;
import dev.oriel.RmaException;
import dev.oriel.Window;
import dev.oriel.WindowFlavor;
import dev.oriel.memory.Part;
import dev.oriel.runtime.Rounds.Kind;
import dev.oriel.wire.Team;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Makes windows on one communicator. Either every rank gets one, or every rank throws (W13). */
@SuppressWarnings("EnumOrdinal") // All ranks run the same protocol version.
final class WindowFactory {
  /** What each rank tells the others. */
  private static final int CONTEXT = 0;

  private static final int SIZE = 1;
  private static final int UNIT = 2;
  private static final int FLAVOR = 3;
  private static final int ERROR = 4;
  private static final int FIELDS = 5;

  /** A rank's own memory, and the arena that Oriel must close if it is Oriel's. */
  record Memory(MemorySegment data, @Nullable Arena arena) {
    void release() {
      try {
        if (arena != null) {
          arena.close();
        }
      } catch (IllegalStateException e) {
        Log.warn("a freed window's memory stays allocated, because some I/O is still using it", e);
      }
    }
  }

  private final Node node;
  private final Engine engine;
  private final Team parent;
  private final CollectiveCalls collectives;

  WindowFactory(Node node, Team parent, CollectiveCalls collectives) {
    this.node = node;
    this.engine = node.engine;
    this.parent = parent;
    this.collectives = collectives;
  }

  @SuppressWarnings("MustBeClosedChecker") // The window closes it when it is released.
  Window allocate(long size, int unit, Info info) {
    return make(
        WindowFlavor.ALLOCATE,
        unit,
        info,
        hints -> {
          if (size < 0) {
            throw new RmaException(ErrorClass.SIZE, "the size " + size + " is negative");
          }
          checkUnit(unit);
          Arena arena = Arena.ofShared();
          try {
            return new Memory(arena.allocate(size, Hints.alignment(hints)), arena);
          } catch (OutOfMemoryError | IllegalArgumentException e) {
            arena.close();
            throw new RmaException(ErrorClass.NO_MEM, "cannot allocate " + size + " bytes", e);
          }
        });
  }

  Window create(MemorySegment memory, int unit, Info info) {
    return make(
        WindowFlavor.CREATE,
        unit,
        info,
        _ -> {
          checkUnit(unit);
          return new Memory(Checks.exposable(memory), null);
        });
  }

  Window createDynamic(Info info) {
    return make(WindowFlavor.DYNAMIC, 1, info, _ -> new Memory(MemorySegment.NULL, null));
  }

  private Window make(WindowFlavor flavor, int unit, Info info, Function<Info, Memory> supply) {
    Info hints;
    Memory memory;
    int context;
    try {
      hints = Hints.atCreation(Checks.given(info, ErrorClass.INFO, "info object"));
      context = newContext();
      memory = supply.apply(hints);
    } catch (RmaException e) {
      try {
        collectives.allGather(Kind.CREATION, 0, 0, 0, 0, e.errorClass().ordinal() + 1);
      } catch (RmaException later) {
        e.addSuppressed(later);
      }
      throw e;
    }
    long[] all;
    try {
      all =
          collectives.allGather(
              Kind.CREATION, context, memory.data().byteSize(), unit, flavor.ordinal(), 0);
      checkAgreement(all);
    } catch (RuntimeException e) {
      memory.release();
      throw e;
    }
    var team = new Team(parent.group(), parent.rank(), rank -> (int) all[FIELDS * rank + CONTEXT]);
    var shape =
        new WindowState.Shape(
            flavor, rank -> all[FIELDS * rank + SIZE], rank -> (int) all[FIELDS * rank + UNIT]);
    Part own = Part.unshared(memory.data(), engine.settings.rank());
    return install(team, shape, own, memory, hints);
  }

  private Window install(Team team, WindowState.Shape shape, Part own, Memory memory, Info hints) {
    WindowState state;
    engine.lock();
    try {
      state = new WindowState(engine, team, shape, own, memory::release, hints);
      engine.roster.add(state);
    } finally {
      engine.unlock();
    }
    var window = new WindowImpl(node, state);
    try {
      // Nobody may use the window until everybody can serve it.
      collectives.allGather(Kind.CREATION, 0);
    } catch (RuntimeException e) {
      window.close();
      throw e;
    }
    node.handles().add(state.context, window);
    return window.facade();
  }

  private int newContext() {
    engine.lock();
    try {
      return engine.roster.newContext();
    } finally {
      engine.unlock();
    }
  }

  private void checkAgreement(long[] all) {
    for (int rank = 0; rank < parent.size(); rank++) {
      long error = all[FIELDS * rank + ERROR];
      if (error != 0) {
        ErrorClass errorClass = ErrorClass.values()[(int) error - 1];
        throw new RmaException(
            errorClass, "rank " + rank + " could not make its part: " + errorClass);
      }
    }
    for (int rank = 0; rank < parent.size(); rank++) {
      if (all[FIELDS * rank + FLAVOR] != all[FLAVOR]) {
        throw new RmaException(
            ErrorClass.RMA_FLAVOR, "ranks 0 and " + rank + " are making different kinds of window");
      }
    }
  }

  private static void checkUnit(int unit) {
    if (unit <= 0) {
      throw new RmaException(ErrorClass.DISP, "the displacement unit " + unit + " is not positive");
    }
  }
}
