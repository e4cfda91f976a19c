package dev.oriel.progress;

import dev.oriel.jit.Outlined;
import dev.oriel.spi.Link;
import dev.oriel.spi.LinkSelector;
import java.io.IOException;
import java.util.ArrayList;
import org.jspecify.annotations.Nullable;

/** A waiting thread's sleep on all the links. The caller holds the engine lock, but to sleep. */
final class SelectedLinks {
  /** After so much news without a sleep, the links leave the selector. */
  private static final int NEWS_UNTIL_CLEARED = 256;

  private final Links links;
  private final AgentHints agent;
  private final ArrayList<Link> ready = new ArrayList<>();
  private @Nullable LinkSelector selector;
  private boolean inUse;
  private int newsUntilCleared;

  SelectedLinks(Links links, AgentHints agent) {
    this.links = links;
    this.agent = agent;
  }

  /** Returns whether the caller may sleep, after which it must {@link #finish}. */
  boolean prepare() {
    LinkSelector offered = agent.selector();
    if (offered == null || inUse || (links.hasWork() && links.needsRetry())) {
      return false;
    }
    selector = offered;
    newsUntilCleared = NEWS_UNTIL_CLEARED;
    links.watchBusy();
    try {
      links.addTo(offered);
    } catch (IOException _) {
      return false; // Out of descriptors, or closing. The agent can do without this.
    }
    inUse = true;
    return true;
  }

  @Outlined
  void sleep(long millis) {
    try {
      if (selector != null) {
        selector.select(ready, millis);
      }
    } catch (IOException _) {
      // The next call of prepare finds out.
    }
  }

  boolean isInUse() {
    return inUse;
  }

  void wake() {
    if (selector != null) {
      selector.wake();
    }
  }

  /** Has the next poll read the links that have ended the sleep. */
  @Outlined
  void finish() {
    inUse = false;
    for (int i = 0; i < ready.size(); i++) {
      links.onSelected(ready.get(i));
    }
    ready.clear();
  }

  void onNewsWithoutSleep() {
    if (newsUntilCleared > 0 && !inUse && --newsUntilCleared == 0 && selector != null) {
      selector.clear();
    }
  }
}
