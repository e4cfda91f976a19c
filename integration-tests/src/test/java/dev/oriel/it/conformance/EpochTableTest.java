package dev.oriel.it.conformance;

import static dev.oriel.Assertion.NO_SUCCEED;
import static dev.oriel.LockType.SHARED;
import static dev.oriel.it.conformance.Fixtures.longAt;
import static dev.oriel.it.conformance.Fixtures.refused;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.oriel.Epoch;
import dev.oriel.ErrorClass;
import dev.oriel.Group;
import dev.oriel.Op;
import dev.oriel.RmaException;
import dev.oriel.Window;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;

/** Every call in every state that the epoch table can reach, made by two ranks in step. */
class EpochTableTest {
  private enum Mode {
    NONE,
    IDLE,
    FENCED,
    STARTED,
    LOCKED,
    ALL
  }

  private enum Call {
    FENCE,
    LAST_FENCE,
    OPERATE_OWN,
    OPERATE_PEER,
    START,
    COMPLETE,
    POST,
    AWAIT,
    TEST,
    LOCK_OWN,
    LOCK_PEER,
    UNLOCK_OWN,
    UNLOCK_PEER,
    LOCK_ALL,
    UNLOCK_ALL,
    FLUSH_PEER,
    FLUSH_LOCAL_OWN,
    FLUSH_ALL,
    FLUSH_LOCAL_ALL,
    SYNC,
    FREE
  }

  /** The table's state: {@code own} and {@code peer} say which ranks are locked singly. */
  private record State(Mode mode, boolean own, boolean peer, boolean posted) {
    static final State INITIAL = new State(Mode.NONE, false, false, false);

    boolean allows(Call call) {
      boolean between = mode == Mode.NONE || mode == Mode.IDLE;
      boolean fences = mode == Mode.IDLE || mode == Mode.FENCED;
      boolean all = mode == Mode.ALL;
      return switch (call) {
        case FENCE, LAST_FENCE -> (between || fences) && !posted;
        case OPERATE_OWN -> fences || all || own;
        case OPERATE_PEER -> fences || all || peer;
        case START -> between;
        case COMPLETE -> mode == Mode.STARTED;
        case POST -> !posted && mode != Mode.FENCED && !own && !all;
        case AWAIT, TEST -> posted;
        case LOCK_OWN -> (between || peer) && !own && !posted;
        case LOCK_PEER -> (between || own) && !peer;
        case UNLOCK_OWN -> own;
        case UNLOCK_PEER -> peer;
        case LOCK_ALL, FREE -> between && !posted;
        case UNLOCK_ALL -> all;
        case FLUSH_PEER -> all || peer;
        case FLUSH_LOCAL_OWN -> all || own;
        case FLUSH_ALL, FLUSH_LOCAL_ALL -> all || own || peer;
        case SYNC -> true;
      };
    }

    State after(Call call) {
      return switch (call) {
        case FENCE -> in(Mode.IDLE);
        case LAST_FENCE, COMPLETE, UNLOCK_ALL -> in(Mode.NONE);
        case OPERATE_OWN, OPERATE_PEER -> mode == Mode.IDLE ? in(Mode.FENCED) : this;
        case START -> in(Mode.STARTED);
        case POST -> new State(mode == Mode.IDLE ? Mode.NONE : mode, own, peer, true);
        case AWAIT, TEST -> new State(mode, own, peer, false);
        case LOCK_OWN, UNLOCK_OWN -> holding(!own, peer);
        case LOCK_PEER, UNLOCK_PEER -> holding(own, !peer);
        case LOCK_ALL -> in(Mode.ALL);
        default -> this;
      };
    }

    private State in(Mode next) {
      return new State(next, own, peer, posted);
    }

    private State holding(boolean ownNow, boolean peerNow) {
      return new State(ownNow || peerNow ? Mode.LOCKED : Mode.NONE, ownNow, peerNow, posted);
    }
  }

  @OnEveryFabric
  @Tag("E1")
  @Tag("E2")
  @Tag("E3")
  @Tag("E4")
  @Tag("E5")
  @Tag("E6")
  @Tag("E7")
  @Tag("E8")
  @Tag("E9")
  @Tag("E10")
  @Tag("E11")
  @Tag("E12")
  @Tag("L6")
  @Tag("V14")
  @Tag("H5")
  @RanksOnly("fences and posts")
  void aCallIsAllowedExactlyWhereTheTableSays(Fabric fabric) {
    fabric.run(
        2,
        world -> {
          Window window = world.allocateWindow(8);
          var paths = new HashMap<State, List<Call>>(Map.of(State.INITIAL, List.of()));
          var unexplored = new ArrayDeque<>(List.of(State.INITIAL));
          long operations = 0;
          while (!unexplored.isEmpty()) {
            State from = unexplored.remove();
            for (Call call : Call.values()) {
              if (call != Call.FREE && from.allows(call)) {
                List<Call> path = Stream.concat(paths.get(from).stream(), Stream.of(call)).toList();
                walk(window, world.rank(), path);
                operations +=
                    path.stream().filter(step -> step.name().startsWith("OPERATE")).count();
                if (paths.putIfAbsent(from.after(call), path) == null) {
                  unexplored.add(from.after(call));
                }
              }
            }
          }
          assertThat(paths).hasSize(11);
          assertThat(longAt(window, 0)).as("operations applied").isEqualTo(operations);
          window.free();
        });
  }

  /** Makes the calls, tries all that the table then forbids, and ends every epoch. */
  private static void walk(Window window, int rank, List<Call> path) {
    State state = State.INITIAL;
    for (Call call : path) {
      make(window, rank, call);
      state = state.after(call);
    }
    for (Call call : Call.values()) {
      if (!state.allows(call)) {
        RmaException error =
            assertThrows(
                RmaException.class, () -> make(window, rank, call), call + " after " + path);
        assertThat(error.errorClass()).isEqualTo(ErrorClass.RMA_SYNC);
      }
    }
    for (Call call :
        List.of(
            Call.COMPLETE,
            Call.AWAIT,
            Call.UNLOCK_OWN,
            Call.UNLOCK_PEER,
            Call.UNLOCK_ALL,
            Call.LAST_FENCE)) {
      if (state.allows(call)) {
        make(window, rank, call);
        state = state.after(call);
      }
    }
  }

  private static void make(Window window, int own, Call call) {
    int peer = 1 - own;
    switch (call) {
      case FENCE -> window.fence();
      case LAST_FENCE -> window.fence(NO_SUCCEED);
      case OPERATE_OWN -> window.accumulateLong(own, 0, 1, Op.SUM);
      case OPERATE_PEER -> window.accumulateLong(peer, 0, 1, Op.SUM);
      case START -> window.start(Group.EMPTY);
      case COMPLETE -> window.complete();
      case POST -> window.post(Group.EMPTY);
      case AWAIT -> window.await();
      case TEST -> assertThat(window.test()).isTrue();
      case LOCK_OWN -> window.lock(SHARED, own);
      case LOCK_PEER -> window.lock(SHARED, peer);
      case UNLOCK_OWN -> window.unlock(own);
      case UNLOCK_PEER -> window.unlock(peer);
      case LOCK_ALL -> window.lockAll();
      case UNLOCK_ALL -> window.unlockAll();
      case FLUSH_PEER -> window.flush(peer);
      case FLUSH_LOCAL_OWN -> window.flushLocal(own);
      case FLUSH_ALL -> window.flushAll();
      case FLUSH_LOCAL_ALL -> window.flushLocalAll();
      case SYNC -> window.sync();
      case FREE -> window.free();
    }
  }

  @OnEveryFabric
  @Tag("E3")
  @Tag("E7")
  @Tag("E8")
  @RanksOnly("a call to free")
  void closingAnEndedEpochLeavesALaterOneOpen(Fabric fabric) {
    fabric.run(
        2,
        world -> {
          Window window = world.allocateWindow(8);
          int peer = 1 - world.rank();
          List<Supplier<Epoch>> kinds =
              List.of(
                  () -> window.lock(SHARED, peer),
                  window::lockAll,
                  () -> window.start(Group.EMPTY));
          for (Supplier<Epoch> kind : kinds) {
            Epoch ended = kind.get();
            ended.close();
            try (Epoch _ = kind.get()) {
              ended.close();
              refused(ErrorClass.RMA_SYNC, () -> window.free());
            }
          }
          window.free();
        });
  }
}
