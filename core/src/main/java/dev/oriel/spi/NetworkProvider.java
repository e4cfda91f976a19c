package dev.oriel.spi;

import dev.oriel.Transport;
import java.io.IOException;

/**
 * Opens the networks of one transport, and is found by {@link java.util.ServiceLoader}. TCP's is
 * required: it carries the rendezvous, and its thread is the agent that calls {@link Host#tick}.
 */
public interface NetworkProvider {
  /** Returns the transport that this provides. */
  Transport transport();

  /**
   * Opens a network for one rank, or with -1 for a client, or throws with the reason why it cannot
   * work here.
   */
  Network open(Host host, int rank) throws IOException;
}
