package dev.oriel.it;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;

/** Finds ports for the rendezvous of a test's job. */
public final class Ports {
  private Ports() {}

  /** Returns a port at which nobody listened a moment ago. */
  public static int free(InetAddress address) throws IOException {
    try (var probe = new ServerSocket(0, 1, address)) {
      return probe.getLocalPort();
    }
  }
}
