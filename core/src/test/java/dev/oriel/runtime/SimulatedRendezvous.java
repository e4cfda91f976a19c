package dev.oriel.runtime;

import dev.oriel.config.Rendezvous;
import dev.oriel.config.Secret;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Map;

/** Where a simulated job meets: like a file, or like an address that only rank 0 can listen at. */
final class SimulatedRendezvous {
  boolean movable = true;

  private final Secret secret = Rendezvous.inMemory().supplySecret(Map.of());
  private InetSocketAddress published;
  private boolean running;

  Rendezvous forProcess() {
    return new Rendezvous() {
      private InetSocketAddress seen;

      @Override
      public void publish(InetSocketAddress address) {
        seen = published = address;
        running = false;
      }

      @Override
      public void publishRanks(List<InetSocketAddress> ranks) {
        running = true;
      }

      @Override
      public void takeOver(InetSocketAddress address, List<InetSocketAddress> ranks) {
        if (movable) {
          seen = published = address;
          running = true;
        }
      }

      @Override
      public InetSocketAddress locate() throws IOException {
        if (published == null) {
          throw new IOException("rank 0 has not started");
        }
        seen = published;
        return seen;
      }

      @Override
      public boolean mayHaveJob() {
        return running || (!movable && published != null);
      }

      @Override
      public boolean hasMoved() {
        return movable && published != null && !published.equals(seen);
      }

      @Override
      public Secret supplySecret(Map<String, String> variables) {
        return secret;
      }

      @Override
      public String toString() {
        return "the simulator";
      }
    };
  }
}
