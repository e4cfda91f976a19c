package dev.oriel.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.oriel.Datatype;
import dev.oriel.Epoch;
import dev.oriel.LockType;
import dev.oriel.Op;
import dev.oriel.Request;
import dev.oriel.RmaException;
import dev.oriel.Window;
import dev.oriel.layout.Element;
import dev.oriel.layout.Layout;
import dev.oriel.memory.Span;
import dev.oriel.origin.Operation;
import dev.oriel.origin.Pipeline;
import dev.oriel.origin.Transfer;
import dev.oriel.progress.Contexts;
import dev.oriel.wire.Frame;
import dev.oriel.wire.Limits;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** A program that runs into a limit is held back, or refused at once. Nobody is cut off. */
class SenderLimitsTest {
  private static final int KIB = 1 << 10;
  private static final int BACKLOG = 1024;
  private static final int CALLS = 4000;
  private static final Duration A_WHILE = Duration.ofSeconds(10);

  private final Simulation simulation = new Simulation(Long.getLong("oriel.seed", 0), 3);
  private int returned;

  @Test
  void putsAheadOfAGrant() {
    simulation.run(
        world -> {
          Window window = world.allocateWindow(KIB);
          if (world.rank() == 1) {
            try (Epoch _ = window.lock(LockType.EXCLUSIVE, 1)) {
              world.barrier();
              simulation.sleep(A_WHILE);
              assertThat(returned).isBetween(BACKLOG, BACKLOG + 64);
              assertThat(simulation.bytesWritten(0)).isLessThan(70 * KIB);
            }
          } else {
            world.barrier();
          }
          if (world.rank() == 0) {
            try (Epoch _ = window.lockLazily(LockType.EXCLUSIVE, 1)) {
              callOften(() -> window.put(1, 0, new byte[KIB]));
            }
          }
          window.free();
        });
  }

  @Test
  void fetchesFromATargetThatIsPaused() {
    byte[] buffer = new byte[8 * KIB];
    assertBlocksWithin(Limits.FETCH_BYTES / buffer.length, window -> window.get(1, 0, buffer));
  }

  @Test
  void putsToATargetThatIsPaused() {
    // A simulated link holds up to 1 MiB.
    assertBlocksWithin(Limits.OUTBOX_BYTES / KIB + 1024, window -> window.put(1, 0, new byte[KIB]));
  }

  @Test
  void messagesThatNobodyReceivesStayWithTheSender() {
    MemorySegment data = MemorySegment.ofArray(new byte[32 * KIB]);
    simulation.run(
        world -> {
          if (world.rank() == 0) {
            Request.awaitAll(
                Stream.generate(() -> world.isend(1, 0, data)).limit(100).toArray(Request[]::new));
          } else if (world.rank() == 1) {
            simulation.sleep(A_WHILE);
            assertThat(simulation.bytesWritten(0)).isLessThan(Limits.MESSAGE_CREDIT_BYTES);
            for (int i = 0; i < 100; i++) {
              world.receive(0, 0, data);
            }
          }
        });
  }

  @Test
  void offersThatNobodyAcceptsStayWithTheSenderUntilALaterOneIsWanted() {
    MemorySegment data = MemorySegment.ofArray(new byte[65 * KIB]);
    simulation.run(
        world -> {
          if (world.rank() == 0) {
            for (; returned < Limits.OFFERS + 10; returned++) {
              var _ = world.isend(1, returned, data);
            }
            world.barrier();
            world.send(1, returned, MemorySegment.NULL);
          } else {
            world.barrier();
          }
          if (world.rank() == 1) {
            simulation.sleep(A_WHILE);
            long before = simulation.bytesWritten(0);
            assertThat(world.iprobe(0, Limits.OFFERS - 1)).isPresent();
            // A probe for it would ask for it.
            assertThat(simulation.node(1).messenger.open(Contexts.WORLD).peek(0, Limits.OFFERS))
                .isNull();
            assertThat(world.receive(0, returned, data).tag()).isEqualTo(returned);
            assertThat(world.iprobe(0, Limits.OFFERS)).isPresent();
            assertThat(simulation.bytesWritten(0) - before).isLessThan(KIB);
          }
          world.barrier();
        });
  }

  @Test
  void shortMessagesWaitOnlyForCreditAndNeverForTheirReceive() {
    int count = Limits.OFFERS + 10;
    simulation.run(
        world -> {
          if (world.rank() == 0) {
            for (; returned < count; returned++) {
              world.send(1, returned, MemorySegment.ofArray(new int[] {returned}));
            }
          } else if (world.rank() == 1) {
            simulation.sleep(A_WHILE);
            assertThat(returned).isEqualTo(Limits.OFFERS);
            int[] got = {0};
            for (int tag = count - 1; tag >= 0; tag--) {
              world.receive(0, tag, MemorySegment.ofArray(got));
              assertThat(got[0]).isEqualTo(tag);
              assertThat(returned).isGreaterThanOrEqualTo(count - 1);
            }
          }
          world.barrier();
        });
  }

  @Test
  void aLinkThatKeepsUpDoesNotKeepTheEngineLockForAWholeBacklog() {
    var rank = new LoneRank(0);
    ScriptedLink link = rank.link(1);
    Pipeline pipeline = rank.window(Arena.ofAuto().allocate(8)).origin.accessLocked(1).pipeline();
    link.full = true;
    for (int bytes :
        new int[] {
          8 << 20, 1 << 19, 1 << 19, 1 << 19, 1 << 19, 1 << 19, 1 << 19, 1 << 19, 1 << 19
        }) {
      Span source = Span.from(0, MemorySegment.ofArray(new byte[bytes]));
      var put =
          new Operation(
              Frame.PUT,
              Op.REPLACE,
              Element.BYTE,
              Layout.block(bytes),
              source,
              bytes,
              null,
              false,
              false);
      pipeline.submit(new Transfer(put, 0, 0, bytes, false));
    }
    link.full = false;
    while (pipeline.hasWork()) {
      long before = pipeline.outbox().added();
      assertThat(rank.node.links.flush()).isTrue();
      assertThat(pipeline.outbox().added() - before)
          .isLessThan(2 * Limits.OUTBOX_BYTES + Frame.MAX_COPIED);
    }
    assertThat(pipeline.outbox().added()).isGreaterThan(12 << 20);
  }

  @Test
  void aDatatypeThatIsNestedTooDeeply() {
    UnaryOperator<Datatype> wrap =
        type ->
            Datatype.struct(
                new long[] {1, 1}, new long[] {0, type.extent() + 1}, type, Datatype.BYTE);
    assertRefusedAfter(63, wrap, "is nested more than 64 levels deep");
  }

  @Test
  void aDatatypeOfTooManyIrregularBlocks() {
    UnaryOperator<Datatype> triple = type -> type.indexedBlock(1, new long[] {0, 2, 5});
    assertRefusedAfter(13, triple, "has more than 4194304 irregular blocks");
  }

  private static void assertRefusedAfter(int steps, UnaryOperator<Datatype> grow, String reason) {
    Datatype largest = Stream.iterate(Datatype.BYTE, grow).skip(steps).findFirst().orElseThrow();
    assertThatThrownBy(() -> grow.apply(largest))
        .isInstanceOf(RmaException.class)
        .hasMessageContaining(reason);
  }

  /** Rank 0 makes the calls, rank 1 is their target, and rank 2 watches. */
  private void assertBlocksWithin(int sentCalls, Consumer<Window> call) {
    simulation.run(
        world -> {
          Window window = world.allocateWindow(8 * KIB);
          if (world.rank() == 0) {
            try (Epoch _ = window.lock(LockType.SHARED, 1)) {
              window.getLong(1, 0);
              simulation.pause(1, A_WHILE.multipliedBy(2));
              callOften(() -> call.accept(window));
            }
          } else if (world.rank() == 2) {
            simulation.sleep(A_WHILE);
            assertThat(returned).isBetween(sentCalls / 4, BACKLOG + sentCalls);
          }
          window.free();
        });
    assertThat(returned).isEqualTo(CALLS);
  }

  private void callOften(Runnable call) {
    for (; returned < CALLS; returned++) {
      call.run();
    }
  }
}
