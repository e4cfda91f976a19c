package dev.oriel.runtime;

import dev.oriel.Group;
import dev.oriel.Info;
import dev.oriel.Transport;
import dev.oriel.service.ClientPort;
import dev.oriel.window.WindowState;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Map;

/** A {@link LoneRank} that serves clients, which the test plays. */
final class LoneService {
  static final String SECRET = "for clients";

  final LoneRank rank =
      Caller.rankZero(
          new LoneRank(
              0, Map.of("ORIEL_CLIENT_SECRET", SECRET, "ORIEL_CLIENT_LISTEN", "127.0.0.1:7500")),
          LoneRank.SIZE);
  final ClientPort port = rank.node.publisher.port();

  LoneService() {
    rank.node.networks.put(Transport.TCP, new Caller.Dialler(new ArrayList<>()));
  }

  /** Makes a window of this rank alone, which is dynamic if it has no memory. */
  WindowState window(MemorySegment data) {
    return rank.window(data, Group.of(0));
  }

  WindowState publish(String name, MemorySegment data, boolean readOnly) {
    WindowState window = window(data);
    unlocked(() -> rank.node.publisher.publish(window, name, Info.EMPTY, readOnly));
    return window;
  }

  /** Lets time pass, in steps that are as short as the rank's ticks. */
  void pass(Duration time) {
    for (long left = time.toNanos(); left > 0; left -= 100_000_000) {
      rank.nanos += Math.min(left, 100_000_000);
      unlocked(rank.node.agent::tick);
    }
  }

  private void unlocked(Runnable action) {
    rank.node.engine.unlock();
    try {
      action.run();
    } finally {
      rank.node.engine.lock();
    }
  }
}
