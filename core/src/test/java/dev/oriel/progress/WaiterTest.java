package dev.oriel.progress;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.membership.Membership;
import dev.oriel.spi.Link;
import dev.oriel.spi.LinkSelector;
import dev.oriel.spi.Network;
import dev.oriel.support.Platform;
import dev.oriel.wire.Chunks;
import dev.oriel.wire.Condition;
import dev.oriel.wire.Task;
import java.net.InetSocketAddress;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A waiter on a simulated, crowded core, where each yield loses a time slice. */
class WaiterTest {
  private static final long MS = 1_000_000;

  private long now = 1;
  private int sleeps;

  private final Platform platform =
      new Platform() {
        @Override
        public long nanoTime() {
          return now += 100;
        }

        @Override
        public void giveWay() {
          now += 3 * MS;
        }

        @Override
        public int cores(int ranks) {
          return 1;
        }
      };
  private final EngineLock lock = new EngineLock(platform);
  private final Engine engine = new Engine(lock);
  private final AgentHints agent = new AgentHints(List.of(new SilentNetwork()));
  private final Links links =
      new Links(engine, new Chunks(), new Tasks(platform, agent), agent, new Membership(0, 2));
  private final Waiter waiter = new Waiter(engine, lock, platform, links, agent);

  WaiterTest() {
    waiter.share(2);
  }

  @Test
  void theSleepThatEndsAWaitCountsAsWaiting() {
    engine.lock();
    long start = now;
    await(_ -> sleeps > 0);
    assertThat(engine.waitedNanos).isBetween(now - start - MS, now - start);
  }

  @Test
  void itDoesNotSleepBetweenTheStepsOfATask() {
    engine.lock();
    await(_ -> now > MS);
    var task =
        new Task() {
          int steps = 100;

          @Override
          public boolean run() {
            return steps-- > 0;
          }

          @Override
          public boolean hasWork() {
            return steps > 0;
          }
        };
    links.schedule(task);
    await(_ -> !task.hasWork());
    assertThat(sleeps).isZero();
  }

  private void await(Condition condition) {
    assertThat(waiter.await(condition, 0, Platform.FOREVER, null)).isTrue();
  }

  /** Has no links, so every sleep takes its whole time. */
  private final class SilentNetwork implements Network, LinkSelector {
    @Override
    public InetSocketAddress listen(InetSocketAddress address) {
      return address;
    }

    @Override
    public Link dial(InetSocketAddress address) {
      throw new UnsupportedOperationException();
    }

    @Override
    public LinkSelector selector() {
      return this;
    }

    @Override
    public void select(List<Link> ready, long millis) {
      sleeps++;
      now += millis * MS;
    }

    @Override
    public void add(Link link) {}

    @Override
    public void wake() {}

    @Override
    public void clear() {}

    @Override
    public void close() {}
  }
}
