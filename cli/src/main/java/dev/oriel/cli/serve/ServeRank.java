package dev.oriel.cli.serve;

import dev.oriel.Cluster;
import dev.oriel.Communicator;
import dev.oriel.RmaException;
import dev.oriel.Window;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** One rank of {@code oriel serve}. */
public final class ServeRank {
  private ServeRank() {}

  /** Takes the address, and then each window as {@code NAME=SIZE}. */
  public static void main(String[] args) {
    System.exit(
        run(Cluster.builder(), args[0], Stream.of(args).skip(1).map(WindowSpec::parse).toList()));
  }

  /** Returns only if this rank has failed. It outlives the others, whose parts alone are lost. */
  static int run(Cluster.Builder builder, String listen, List<WindowSpec> windows) {
    String[] names = windows.stream().map(WindowSpec::name).toArray(String[]::new);
    try (Cluster cluster = builder.clientAddress(listen).clientWindows(names).join()) {
      Communicator world = cluster.world();
      String address = "";
      for (WindowSpec spec : windows) {
        Window window = world.allocateWindow(spec.bytes(), 1);
        window.publish(spec.name());
        address = window.clientAddress().orElse("");
      }
      if (world.rank() == 0) {
        System.out.printf(
            "serving %s on %d %s at %s%n",
            String.join(", ", names), world.size(), world.size() == 1 ? "rank" : "ranks", address);
      }
      idle(cluster.self());
    } catch (RmaException e) {
      System.err.println("oriel: " + e.getMessage());
    }
    return 1;
  }

  /**
   * While it waits in a call, this thread takes steady traffic over from the agent. Each wait ends
   * before it has lasted long enough to draw a warning.
   */
  private static void idle(Communicator self) {
    while (true) {
      CompletableFuture.delayedExecutor(10, TimeUnit.SECONDS)
          .execute(() -> self.send(0, 0, MemorySegment.NULL));
      self.receive(Communicator.ANY_SOURCE, 0, MemorySegment.NULL);
    }
  }
}
