package dev.oriel.runtime;

import static dev.oriel.runtime.Story.assertFails;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.Communicator;
import dev.oriel.ErrorClass;
import dev.oriel.Op;
import dev.oriel.Transport;
import dev.oriel.window.WindowFrames;
import dev.oriel.wire.Control;
import dev.oriel.wire.Control.Simple;
import dev.oriel.wire.ControlCodec;
import dev.oriel.wire.Fault;
import dev.oriel.wire.Frame;
import dev.oriel.wire.Inbox;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What a context can do apart from the job: fail as a whole, and serve a peer that is no rank. */
class SimulatedContextsTest {
  private static final int STRANGER = 1_000_003;
  private static final int STRANGERS_CONTEXT = 77;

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

  @Test
  void aPeerWithAnIdBeyondTheJobLocksAndPutsAndItsEndIsNoFailureOfTheJob() {
    Story.tell(
        2,
        story -> {
          story.at(1);
          if (story.rank() == 0) {
            serveAStranger(story);
          }
          story.at(3);
          assertThat(story.world().failedRanks()).isEmpty();
          assertFails(ErrorClass.LOCK_POISONED, "exclusive holder", () -> story.read(0));
        });
  }

  private static void serveAStranger(Story story) {
    Node node = story.simulation().node(0);
    int context = story.window().handle();
    var link = new ScriptedLink();
    List<Control> answers = new ArrayList<>();
    link.onWrite = bytes -> answers.addAll(answersIn(bytes));
    link.feed(context, Simple.LOCK_EXCLUSIVE);
    link.feed(Frame.head(Frame.PUT, Long.BYTES, context), 0, new byte[] {7, 7, 7, 7, 7, 7, 7, 7});
    link.feed(context, Simple.UNLOCK);
    link.feed(context, Simple.LOCK_EXCLUSIVE);
    var inbox = new Inbox(0);
    inbox.trust();
    node.engine.locked(
        () -> {
          ((WindowFrames) node.contexts.get(context))
              .window()
              .exposure
              .admit(STRANGER, STRANGERS_CONTEXT);
          node.links.linked(STRANGER, Transport.TCP, link, inbox);
          node.links.serve(link);
        });
    assertThat(answers).containsExactly(Simple.GRANT, Simple.ACK, Simple.GRANT);
    assertThat(story.window().memory().get(JAVA_LONG, 0)).isEqualTo(0x0707070707070707L);
    node.engine.locked(() -> node.links.cutOff(STRANGER, "it went away"));
  }

  private static List<Control> answersIn(ByteBuffer bytes) {
    MemorySegment frames = MemorySegment.ofBuffer(bytes);
    List<Control> answers = new ArrayList<>();
    for (long at = 0; at < frames.byteSize(); ) {
      long head = frames.get(Frame.WORD, at);
      if (Frame.context(head) == STRANGERS_CONTEXT) {
        answers.add(ControlCodec.decode(frames, at + Frame.HEADER_BYTES, Frame.length(head)));
      }
      at += Frame.HEADER_BYTES + Frame.length(head);
    }
    return answers;
  }
}
