package dev.oriel.it;

import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;

/** Finds ports for the rendezvous of a test's job. */
public final class Ports {
  /** Linux hands out none below 32,768 by itself, so no other test gets a port that lies idle. */
  private static final AtomicInteger NEXT = new AtomicInteger(new Random().nextInt(20_000, 32_000));

  private Ports() {}

  /** Returns a port at which nobody listened a moment ago, and never the same one twice. */
  public static int free(InetAddress address) throws IOException {
    for (int tries = 1; ; tries++) {
      try (var probe = new ServerSocket(NEXT.getAndIncrement(), 1, address)) {
        return probe.getLocalPort();
      } catch (BindException e) {
        if (tries == 100) {
          throw e;
        }
      }
    }
  }
}
