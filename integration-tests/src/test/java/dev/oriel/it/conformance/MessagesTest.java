package dev.oriel.it.conformance;

import static dev.oriel.Communicator.PROC_NULL;
import static dev.oriel.Messages.ANY_SOURCE;
import static dev.oriel.Messages.ANY_TAG;
import static dev.oriel.it.conformance.Fixtures.assertBytes;
import static dev.oriel.it.conformance.Fixtures.hear;
import static dev.oriel.it.conformance.Fixtures.locked;
import static dev.oriel.it.conformance.Fixtures.longAt;
import static dev.oriel.it.conformance.Fixtures.longs;
import static dev.oriel.it.conformance.Fixtures.noise;
import static dev.oriel.it.conformance.Fixtures.refused;
import static dev.oriel.it.conformance.Fixtures.tell;
import static dev.oriel.it.conformance.Fixtures.zeros;
import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.ErrorClass;
import dev.oriel.Message;
import dev.oriel.Request;
import dev.oriel.Status;
import dev.oriel.Window;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.reflect.Array;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;

/** Tagged messages. */
@RanksOnly("a communicator")
class MessagesTest {
  @OnEveryFabric
  @Tag("M3")
  void aReceiveTakesTheOldestMessageThatMatches(Fabric fabric) {
    fabric.run(
        3,
        world -> {
          if (world.rank() == 0) {
            hear(world, 1);
            hear(world, 2);
            assertThat(world.probe(2, 7)).isEqualTo(new Status(2, 7, 8));
            assertThat(world.iprobe(ANY_SOURCE, 8)).isEmpty();
            long[] got = {0};
            assertThat(world.receive(1, 7, longs(got))).isEqualTo(new Status(1, 7, 8));
            assertThat(got).containsExactly(12);
            world.receive(1, ANY_TAG, longs(got));
            assertThat(got).containsExactly(11);
            world.receive(1, 6, longs(got));
            assertThat(got).containsExactly(13);
            assertThat(world.receive(ANY_SOURCE, ANY_TAG, longs(got)))
                .isEqualTo(new Status(2, 6, 8));
            assertThat(got).containsExactly(21);
          } else {
            for (int i = 1; i <= 3; i++) {
              world.send(0, i == 2 ? 7 : 6, longs(10L * world.rank() + i));
            }
            tell(world, 0);
          }
          world.barrier();
        });
  }

  @OnEveryFabric
  @Tag("M3")
  void messagesOfAnySizeReachAnyKindOfBufferOnOwnAndRemoteRanks(Fabric fabric) {
    fabric.run(
        2,
        world -> {
          try (Arena arena = Arena.ofConfined()) {
            for (Storage storage : Storage.values()) {
              for (int bytes : new int[] {0, 9, 300_000}) {
                for (int partner : new int[] {world.rank(), 1 - world.rank()}) {
                  MemorySegment buffer = storage.hold(zeros(bytes + 8), arena);
                  Request sent =
                      world.isend(partner, 1, storage.hold(noise(bytes, world.rank()), arena));
                  assertThat(world.receive(partner, 1, buffer))
                      .isEqualTo(new Status(partner, 1, bytes));
                  sent.await();
                  assertBytes(buffer, zeros(bytes + 8).copyFrom(noise(bytes, partner)));
                }
              }
            }
          }
        });
  }

  @OnEveryFabric
  @Tag("M3")
  @Tag("V8")
  void aMessageLongerThanItsBufferIsTruncatedAndConsumed(Fabric fabric) {
    fabric.run(
        2,
        world -> {
          for (int bytes : new int[] {16, 300_000}) {
            if (world.rank() == 0) {
              world.send(1, 0, noise(bytes, 1));
            } else {
              MemorySegment buffer = zeros(16);
              refused(ErrorClass.TRUNCATE, () -> world.receive(0, 0, buffer.asSlice(0, 8)));
              assertBytes(buffer, zeros(16).copyFrom(noise(8, 1)));
            }
          }
          world.barrier();
          assertThat(world.iprobe(ANY_SOURCE, ANY_TAG)).isEmpty();
          world.barrier();
        });
  }

  @OnEveryFabric
  @Tag("M3")
  void messagesBeyondTheReceiversCreditKeepTheirOrderAndBlockNothingElse(Fabric fabric) {
    int count = 400;
    fabric.run(
        2,
        world -> {
          Window window = world.allocateWindow(8);
          if (world.rank() == 0) {
            Request[] sends =
                IntStream.range(0, count)
                    .mapToObj(i -> world.isend(1, i, noise(4000, i)))
                    .toArray(Request[]::new);
            assertThat(Request.testAll(sends)).as("1.6 MB exceed the credit").isFalse();
            locked(window, 1, () -> window.putLong(1, 0, 1));
            world.barrier();
            Request.awaitAll(sends);
          } else {
            world.barrier();
            assertThat(longAt(window, 0)).isEqualTo(1);
            MemorySegment buffer = zeros(4000);
            for (int i = 0; i < count; i++) {
              assertThat(world.receive(0, ANY_TAG, buffer).tag()).isEqualTo(i);
              assertBytes(buffer, noise(4000, i));
            }
          }
          window.free();
        });
  }

  @OnEveryFabric
  @Tag("M3")
  @Tag("N1")
  void anInterruptedSendIsWithdrawn(Fabric fabric) {
    fabric.run(
        2,
        world -> {
          MemorySegment buffer = Arena.ofAuto().allocate(3 << 20);
          if (world.rank() == 0) {
            Thread.currentThread().interrupt();
            refused(ErrorClass.INTERRUPTED, () -> world.send(1, 1, buffer));
            assertThat(Thread.interrupted()).isTrue();
            world.barrier();
            world.send(1, 2, buffer.copyFrom(noise(3 << 20, 1)));
          } else {
            world.barrier();
            assertThat(world.receive(0, ANY_TAG, buffer).tag()).isEqualTo(2);
            assertBytes(buffer, noise(3 << 20, 1));
          }
        });
  }

  @OnEveryFabric
  @Tag("M3")
  @Tag("V5")
  void badEnvelopesAreRefusedAndProcNullIsNobody(Fabric fabric) {
    fabric.run(
        1,
        world -> {
          refused(ErrorClass.RANK, () -> world.send(1, 0, longs(1)));
          refused(ErrorClass.RANK, () -> world.send(ANY_SOURCE, 0, longs(1)));
          refused(ErrorClass.TAG, () -> world.send(0, ANY_TAG, longs(1)));
          refused(ErrorClass.TAG, () -> world.receive(0, -2, longs(1)));
          refused(ErrorClass.BUFFER, () -> world.send(0, 0, null));
          world.send(PROC_NULL, 0, longs(1));
          assertThat(world.receive(PROC_NULL, 0, longs(1)))
              .isEqualTo(new Status(PROC_NULL, ANY_TAG, 0));
          assertThat(world.iprobe(ANY_SOURCE, ANY_TAG)).isEmpty();
        });
  }

  @OnEveryFabric
  @Tag("M7")
  void aSynchronousSendWaitsForItsReceive(Fabric fabric) {
    fabric.run(
        2,
        world -> {
          if (world.rank() == 0) {
            Request[] sends = {world.issend(1, 1, new int[0]), world.issend(1, 1, new int[] {5})};
            tell(world, 1);
            hear(world, 1);
            assertThat(Request.testSome(sends)).isEmpty();
            assertThat(sends[0].cancel()).isFalse();
            tell(world, 1);
            Request.awaitAll(sends);
            world.ssend(1, 1, new int[] {6});
          } else {
            hear(world, 0);
            assertThat(world.iprobe(0, 1)).contains(new Status(0, 1, 0));
            tell(world, 0);
            hear(world, 0);
            int[] got = {0};
            for (int expected : new int[] {0, 5, 6}) {
              world.receive(0, 1, got);
              assertThat(got).containsExactly(expected);
            }
          }
        });
  }

  @OnEveryFabric
  @Tag("M7")
  void noOtherReceiveGetsTheMessageOfAMatchedProbe(Fabric fabric) {
    fabric.run(
        2,
        world -> {
          MemorySegment large = noise(300_000, 1);
          if (world.rank() == 0) {
            Request.awaitAll(
                world.isend(1, 4, longs(1)), world.isend(1, 4, large), world.isend(1, 4, longs(3)));
            return;
          }
          Message first = world.mprobe(ANY_SOURCE, ANY_TAG);
          Optional<Message> second;
          do {
            second = world.improbe(0, 4);
          } while (second.isEmpty());
          long[] got = {0};
          world.receive(0, 4, got);
          assertThat(got).containsExactly(3);
          assertThat(world.improbe(0, 4)).isEmpty();
          MemorySegment buffer = zeros(second.get().status().byteSize());
          second.get().ireceive(buffer).await();
          assertBytes(buffer, large);
          refused(ErrorClass.BUFFER, () -> first.receive(null));
          assertThat(first.receive(got)).isEqualTo(first.status()).isEqualTo(new Status(0, 4, 8));
          assertThat(got).containsExactly(1);
          refused(ErrorClass.REQUEST, () -> first.receive(got));
          assertThat(world.mprobe(PROC_NULL, 0).receive(got).source()).isEqualTo(PROC_NULL);
        });
  }

  @OnEveryFabric
  @Tag("M7")
  void aReceiveCanBeCancelledUntilItMatches(Fabric fabric) {
    fabric.run(
        2,
        world -> {
          if (world.rank() == 0) {
            hear(world, 1);
            world.send(1, 2, longs(8));
            tell(world, 1);
            return;
          }
          long[] spared = {0};
          long[] got = {0};
          Request cancelled = world.ireceive(ANY_SOURCE, 2, spared);
          Request kept = world.ireceive(0, 2, got);
          var future = cancelled.future();
          assertThat(cancelled.cancel()).isTrue();
          future.join();
          tell(world, 0);
          hear(world, 0);
          assertThat(kept.cancel()).isFalse();
          Request.awaitAll(cancelled, kept);
          assertThat(cancelled.status()).isEmpty();
          assertThat(kept.status()).contains(new Status(0, 2, 8));
          assertThat(spared).containsExactly(0);
          assertThat(got).containsExactly(8);
        });
  }

  @OnEveryFabric
  @Tag("M3")
  void anArrayOfAnyNumbersIsABuffer(Fabric fabric) {
    fabric.run(
        2,
        world -> {
          List<Object> full =
              List.of(
                  new byte[] {1},
                  new short[] {2},
                  new char[] {3},
                  new int[] {4},
                  new long[] {5},
                  new float[] {6},
                  new double[] {7});
          for (Object array : full) {
            Object empty = Array.newInstance(array.getClass().componentType(), 1);
            world.send(1 - world.rank(), 0, array);
            world.receive(1 - world.rank(), 0, empty);
            assertThat(empty).isEqualTo(array);
          }
        });
  }

  @OnEveryFabric
  @Tag("M7")
  void aSynchronousSendFailsIfItsReceiverCloses(Fabric fabric) {
    fabric.run(
        2,
        world -> {
          var copy = world.dup();
          if (world.rank() == 0) {
            refused(ErrorClass.COMM, () -> copy.ssend(1, 0, new int[1]));
          }
          copy.close();
          world.barrier();
        });
  }
}
