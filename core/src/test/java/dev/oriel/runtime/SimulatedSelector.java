package dev.oriel.runtime;

import dev.oriel.spi.Link;
import dev.oriel.spi.LinkSelector;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A program's thread's sleep on one rank's links. */
final class SimulatedSelector implements LinkSelector {

  private final Scheduler scheduler;

  /** The links, and whether each was watched for writing when it was added. */
  private final Map<SimulatedLink, Boolean> added = new LinkedHashMap<>();

  private Thread sleeper;
  private boolean woken;

  SimulatedSelector(Scheduler scheduler) {
    this.scheduler = scheduler;
  }

  @Override
  public void add(Link link) {
    var simulated = (SimulatedLink) link;
    added.put(simulated, simulated.watchesWrites);
  }

  @Override
  public void select(List<Link> ready, long millis) {
    if (sleeper != null) {
      throw new AssertionError("two threads sleep on the links");
    } else if (!woken && readyLinks().isEmpty() && !Thread.currentThread().isInterrupted()) {
      sleeper = Thread.currentThread();
      scheduler.sleep(millis * 1_000_000, true);
      sleeper = null;
    }
    woken = false;
    ready.addAll(readyLinks());
  }

  @Override
  public void wake() {
    woken = true;
    if (sleeper != null) {
      scheduler.unpark(sleeper);
    }
  }

  @Override
  public void clear() {
    added.clear();
  }

  /** Ends the sleep if a link has become ready. */
  void notice() {
    if (sleeper != null && !woken && !readyLinks().isEmpty()) {
      wake();
    }
  }

  private List<SimulatedLink> readyLinks() {
    return added.keySet().stream().filter(link -> link.isReady(true, added.get(link))).toList();
  }
}
