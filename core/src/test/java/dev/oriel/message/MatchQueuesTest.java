package dev.oriel.message;

import static dev.oriel.Messages.ANY_SOURCE;
import static dev.oriel.Messages.ANY_TAG;
import static org.assertj.core.api.Assertions.assertThat;

import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MatchQueuesTest {
  private final MatchQueues queues = new MatchQueues();

  @ParameterizedTest
  @ValueSource(longs = {0, 1, 2})
  void matchesAsASearchFromTheOldestWould(long seed) {
    var random = new Random(seed);
    List<Envelope> messages = new ArrayList<>();
    List<Receive> receives = new ArrayList<>();
    for (int step = 0; step < 2000; step++) {
      long tag = random.nextInt(4) + (random.nextInt(8) == 0 ? Long.MIN_VALUE : 0);
      var message = message(random.nextInt(3), tag);
      var receive =
          tag < 0
              ? receive(random.nextInt(3), tag)
              : receive(random.nextInt(4) - 1, random.nextInt(5) - 1);
      assertThat(queues.receiveFor(message.source, message.tag))
          .as("seed %d", seed)
          .isSameAs(receives.stream().filter(r -> matches(r, message)).findFirst().orElse(null));
      assertThat(queues.peek(receive.source, receive.tag))
          .as("seed %d", seed)
          .isSameAs(messages.stream().filter(m -> matches(receive, m)).findFirst().orElse(null));
      messages.add(message);
      queues.add(message);
      receives.add(receive);
      queues.add(receive);
      while (!messages.isEmpty() && random.nextInt(40) < messages.size()) {
        queues.remove(messages.remove(random.nextInt(messages.size())));
        queues.remove(receives.remove(random.nextInt(receives.size())));
      }
    }
  }

  /** A search would take twenty billion steps. */
  @Test
  @Timeout(30)
  void findsTheNewestOfManyWithoutASearch() {
    int count = 200_000;
    for (int tag = 0; tag < count; tag++) {
      queues.add(message(1, tag));
      queues.add(receive(1, tag));
    }
    for (int tag = count - 1; tag >= 0; tag--) {
      Envelope message = queues.peek(tag % 2 == 0 ? 1 : ANY_SOURCE, tag);
      queues.remove(queues.receiveFor(message.source, message.tag));
      queues.remove(message);
    }
    assertThat(queues.hasReceives()).isFalse();
    assertThat(queues.peek(ANY_SOURCE, ANY_TAG)).isNull();
  }

  private static boolean matches(Receive receive, Envelope message) {
    return (receive.source == ANY_SOURCE || receive.source == message.source)
        && (receive.tag == message.tag || (receive.tag == ANY_TAG && message.tag >= 0));
  }

  private static Envelope message(int source, long tag) {
    return new Envelope().set(source, tag, 0, 0, Envelope.NOT_OFFERED);
  }

  private static Receive receive(int source, long tag) {
    return new Receive().expect(source, tag, MemorySegment.NULL, 0, 0);
  }
}
