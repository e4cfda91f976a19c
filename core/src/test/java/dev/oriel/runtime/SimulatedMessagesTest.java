package dev.oriel.runtime;

import static dev.oriel.Messages.ANY_TAG;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.ErrorClass;
import dev.oriel.Request;
import dev.oriel.RmaException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.HashSet;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** A message arrives once if its send returned, and not at all if that threw. */
class SimulatedMessagesTest {
  private static final int INTS = 70_000;
  private static final int MESSAGES = 6;

  @Test
  void interruptedSendsAndReceivesNeitherLoseNorRepeatAMessage() {
    Set<String> outcomes = new HashSet<>();
    Simulation.seeds(40).forEach(seed -> race(seed, outcomes));
    if (Long.getLong("oriel.seed") == null) {
      assertThat(outcomes).contains("0 threw", "0 returned", "1 threw", "1 returned");
    }
  }

  private static void race(long seed, Set<String> outcomes) {
    var simulation = new Simulation(seed, 2);
    var random = new Random(seed);
    simulation.run(
        world -> {
          MemorySegment data =
              random.nextBoolean()
                  ? MemorySegment.ofArray(new int[INTS])
                  : Arena.ofAuto().allocate(JAVA_INT, INTS);
          for (int next = 0; next < MESSAGES; ) {
            simulation.sleep(Duration.ofNanos(random.nextInt(1_000_000)));
            boolean interrupts = random.nextInt(4) > 0;
            if (interrupts) {
              Thread.currentThread().interrupt();
            }
            String outcome = " returned";
            try {
              if (world.rank() == 0) {
                data.setAtIndex(JAVA_INT, INTS - 1, next);
                world.send(1, next, data);
                data.fill((byte) -1);
              } else {
                assertThat(world.receive(0, ANY_TAG, data).tag()).isEqualTo(next);
                assertThat(data.getAtIndex(JAVA_INT, INTS - 1)).isEqualTo(next);
              }
              next++;
            } catch (RmaException e) {
              assertThat(e.errorClass()).isEqualTo(ErrorClass.INTERRUPTED);
              outcome = " threw";
            }
            assertThat(Thread.interrupted()).isEqualTo(interrupts);
            outcomes.add(interrupts ? world.rank() + outcome : "");
          }
          world.barrier();
          assertThat(world.iprobe(0, ANY_TAG)).isEmpty();
          world.barrier();
        });
  }

  @Test
  void aMessageThatAProbeHasReportedIsNotWithdrawn() {
    Story.tell(
        2,
        story -> {
          int[] data = new int[INTS];
          if (story.rank() == 0) {
            data[0] = 7;
            Thread sender = Thread.currentThread();
            story
                .simulation()
                .spawn(
                    0,
                    () -> {
                      story.at(2);
                      story.simulation().interrupt(sender);
                    });
            story.world().send(1, 0, MemorySegment.ofArray(data));
            assertThat(Thread.interrupted()).isTrue();
            assertThat(story.seconds()).isLessThan(3);
            data[0] = 8;
          } else {
            story.world().probe(0, 0);
            story.at(4);
            story.world().receive(0, 0, MemorySegment.ofArray(data));
            assertThat(data[0]).isEqualTo(7);
          }
        });
  }

  @Test
  void anInterruptedAwaitLeavesItsMessageUnderWay() {
    Story.tell(
        2,
        story -> {
          MemorySegment data = MemorySegment.ofArray(new int[INTS]);
          for (int early = 0; early < 2; early++) {
            if (story.rank() != early) {
              story.at(2 + 2 * early);
            }
            Request request =
                story.rank() == 0
                    ? story.world().isend(1, early, data.fill((byte) (early + 1)))
                    : story.world().ireceive(0, ANY_TAG, data);
            if (story.rank() == early) {
              Thread.currentThread().interrupt();
              Story.assertFails(ErrorClass.INTERRUPTED, "interrupted", request::await);
              assertThat(Thread.interrupted() && request.isActive()).isTrue();
            }
            request.await();
            assertThat(data.get(JAVA_INT, 0)).isEqualTo(0x01010101 * (early + 1));
          }
        });
  }
}
