package dev.oriel.bootstrap;

import dev.oriel.Transport;
import dev.oriel.spi.Link;

/** What makes a process's links, as its agent sees that. The caller holds the engine lock. */
public interface LinkMaker {
  /** Takes a connection that somebody has made. */
  void accepted(Transport transport, Link link);

  /** Dials the peers whose turn has come. */
  void dialWanted(long now);
}
