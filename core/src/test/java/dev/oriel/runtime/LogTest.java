package dev.oriel.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.logging.Logger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Warnings that arise under the engine lock, for a handler that calls Oriel and so needs it. */
class LogTest {
  private final Logger logger = Logger.getLogger("dev.oriel");
  private final LoneRank rank = new LoneRank(0);
  private final BlockingQueue<String> handled = new LinkedBlockingQueue<>();

  @BeforeEach
  void install() {
    logger.setFilter(
        record -> {
          handled.add(record.getMessage() + "; " + rank.node.counts().failedRanks());
          return false;
        });
  }

  @AfterEach
  void remove() {
    logger.setFilter(null);
  }

  @Test
  void aSlowerWay() throws InterruptedException {
    rank.node.links.warn("in messages");
    rank.node.engine.unlock();
    assertThat(handled.take()).isEqualTo("in messages; 0");
  }

  @Test
  void aRecordNamesTheLibraryAsItsSource() throws InterruptedException {
    logger.setFilter(
        record -> !handled.add(record.getSourceClassName() + " " + record.getSourceMethodName()));
    rank.node.links.warn("in messages");
    assertThat(handled.take()).isEqualTo("dev.oriel null");
  }

  @Test
  void aFrameThatCannotBeHandled() throws InterruptedException {
    ScriptedLink link = rank.link(1);
    link.onRead =
        _ -> {
          throw new UnsupportedOperationException();
        };
    link.feed(new byte[1]);
    rank.serve(link);
    rank.node.engine.unlock();
    assertThat(handled.take()).isEqualTo("could not handle a frame from rank 1; 0");
  }

  @Test
  void aCallThatWouldTakeTheLockTwiceThrows() {
    assertThatThrownBy(rank.node::counts).isInstanceOf(IllegalMonitorStateException.class);
  }
}
