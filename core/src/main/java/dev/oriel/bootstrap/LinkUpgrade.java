package dev.oriel.bootstrap;

import dev.oriel.spi.Link;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A faster way than their socket between two ranks, which both take or neither: shared memory. */
public interface LinkUpgrade {
  /** An upgrade that the dialer has prepared. Exactly one of its last two methods is called. */
  interface Offer {
    /** Returns what the acceptor needs in order to take it. Never empty. */
    List<Long> ticket();

    Link accepted(Link socket);

    void declined();
  }

  /** Returns whether an upgrade of the link to a rank is worth trying. */
  boolean mayShareWith(int rank);

  /** At the dialer: prepares an upgrade for a rank, if there can be one. */
  @Nullable Offer offer(int rank);

  /** At the acceptor: takes an upgrade, or returns null if it cannot. */
  @Nullable Link take(Link socket, List<Long> ticket);
}
