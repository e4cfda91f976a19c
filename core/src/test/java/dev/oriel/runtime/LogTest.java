package dev.oriel.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.logging.Logger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Warnings that arise under the engine lock, for a handler that calls Oriel and so needs it. */
@Timeout(value = 20, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class LogTest {
  private final Logger logger = Logger.getLogger("dev.oriel");
  private final LoneRank rank = new LoneRank(0);
  private final BlockingQueue<String> handled = new LinkedBlockingQueue<>();

  @BeforeEach
  void install() {
    logger.setFilter(
        record -> {
          rank.engine.locked(() -> handled.add(record.getMessage()));
          return false;
        });
  }

  @AfterEach
  void remove() {
    logger.setFilter(null);
  }

  @Test
  void aSlowerWay() throws InterruptedException {
    rank.engine.locked(() -> rank.engine.links.warn("in messages"));
    assertThat(handled.take()).isEqualTo("in messages");
  }

  @Test
  void aFrameThatCannotBeHandled() throws InterruptedException {
    rank.engine.locked(
        () -> {
          ScriptedLink link = rank.link(1);
          link.onRead =
              _ -> {
                throw new UnsupportedOperationException();
              };
          link.feed(new byte[1]);
          rank.serve(link);
        });
    assertThat(handled.take()).isEqualTo("could not handle a frame from rank 1");
  }
}
