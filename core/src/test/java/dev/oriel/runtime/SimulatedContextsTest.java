package dev.oriel.runtime;

import static dev.oriel.runtime.Story.assertFails;
import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.Communicator;
import dev.oriel.ErrorClass;
import dev.oriel.Op;
import dev.oriel.wire.Fault;
import java.lang.foreign.MemorySegment;
import org.junit.jupiter.api.Test;

/** What a context can do apart from the job: fail as a whole. */
class SimulatedContextsTest {

  @Test
  void aContextThatIsFailedAsAWholeEndsItsCallsAndNoOthers() {
    Story.tell(
        2,
        story -> {
          Communicator copy = story.world().dup();
          int context = story.window().handle() + 1;
          Node node = story.simulation().node(story.rank());
          story
              .simulation()
              .spawn(
                  story.rank(),
                  () -> {
                    story.at(1);
                    node.engine.locked(
                        () ->
                            node.contexts
                                .get(context)
                                .onStopped(new Fault(ErrorClass.COMM, "revoked")));
                  });
          assertFails(
              ErrorClass.COMM,
              "revoked",
              () -> copy.receive(1 - story.rank(), 0, MemorySegment.NULL));
          story.at(2);
          assertThat(story.world().allReduce(1L, Op.SUM)).isEqualTo(2);
        });
  }
}
