package dev.oriel.progress;

import dev.oriel.spi.LinkSelector;
import dev.oriel.spi.Network;
import java.util.Collection;
import org.jspecify.annotations.Nullable;

/**
 * What the agent and the program's threads know of each other.
 *
 * <p>The agent is in one of three states. <em>Aside</em>, it looks at the links once a tick and
 * does not sleep on them. <em>Alert</em>, it sleeps on them for a tick at most, because callers
 * have lately left batches behind. <em>Dozing</em>, it sleeps long, and a caller that leaves work
 * behind must wake it. The state changes under the engine lock, so no wake-up is lost. The agent
 * reads some of it without that lock, to skip a tick, and a stale value costs it one tick.
 */
public final class AgentHints {
  /** Callers that move this much between two ticks are serving the links by themselves. */
  static final int BUSY_PROGRESS = 4;

  int pollers;
  int callerProgress;
  boolean dozing;
  boolean workLeftBehind;

  volatile boolean aside;
  volatile boolean summoned;

  private final Collection<Network> networks;
  private @Nullable LinkSelector selector;

  public AgentHints(Collection<Network> networks) {
    this.networks = networks;
  }

  /** Learns that a thread is releasing the lock with a batch or a backlog still to send. */
  void onWorkLeftBehind() {
    workLeftBehind = true;
    if (dozing) {
      wake();
    }
  }

  void onCallerProgress() {
    // A reply that the caller has already read wakes a sleeping agent only inside the kernel, so
    // without this it would never notice that it is in the way.
    if (++callerProgress == BUSY_PROGRESS && dozing) {
      wake();
    }
  }

  boolean hasDirectNetwork() {
    return networks.stream().anyMatch(Network::isDirect);
  }

  /** Returns what lets a caller sleep on all the links, which must then be of one network. */
  @Nullable LinkSelector selector() {
    if (selector == null && networks.size() == 1) {
      selector = networks.iterator().next().selector();
    }
    return networks.size() == 1 ? selector : null;
  }

  /** Learns that a thread is about to park. */
  void takeOver() {
    if (aside && pollers == 0) {
      callerProgress = 0;
      wake();
    }
  }

  /** Makes the next tick come soon, and take the lock even while callers poll. */
  public void wake() {
    dozing = false;
    summoned = true;
    networks.forEach(Network::wake);
  }
}
