package dev.oriel.runtime;

import dev.oriel.Transport;
import dev.oriel.spi.Host;
import dev.oriel.spi.Link;
import dev.oriel.spi.LinkSelector;
import dev.oriel.spi.Network;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;

/** One rank's links and agent. The agent sleeps exactly as long as it is told it may. */
final class SimulatedNetwork implements Network {
  private static final long PAUSE_NANOS = 1_000_000;
  private static final long RETRY_NANOS = 50_000_000;

  final int rank;
  long bytesWritten;
  long withoutDescriptorsUntil;

  final Simulation simulation;
  private final Scheduler scheduler;
  private final Host host;
  private final List<SimulatedLink> links = new ArrayList<>();
  private final List<SimulatedLink> unaccepted = new ArrayList<>();
  private final Runnable agent;
  private final SimulatedSelector selector;
  private long turns;
  private boolean onLinks;
  private boolean due;
  private boolean closed;

  SimulatedNetwork(Simulation simulation, Scheduler scheduler, Host host, int rank) {
    this.simulation = simulation;
    this.scheduler = scheduler;
    this.host = host;
    this.rank = rank;
    selector = new SimulatedSelector(scheduler);
    agent = scheduler.agent(rank, () -> simulation.guard(this::turn));
    wake();
  }

  List<SimulatedLink> links() {
    return List.copyOf(links);
  }

  @Override
  public InetSocketAddress listen(InetSocketAddress address) {
    return new InetSocketAddress(address.getAddress(), 1 + rank);
  }

  @Override
  public Link dial(InetSocketAddress address) throws IOException {
    if (scheduler.now() < withoutDescriptorsUntil) {
      throw new IOException("Too many open files");
    }
    var link = add();
    SimulatedNetwork remote = simulation.network(address.getPort() - 1);
    link.remote = remote.rank;
    connect(link, remote);
    return link;
  }

  /** Like TCP, tries again while the path is cut. */
  private void connect(SimulatedLink link, SimulatedNetwork remote) {
    if (!links.contains(link)) {
      return;
    } else if (simulation.isCut(rank, remote.rank) || simulation.isCut(remote.rank, rank)) {
      scheduler.after(RETRY_NANOS, Scheduler.NETWORK, () -> connect(link, remote));
    } else if (remote.closed) {
      link.deliver(null);
    } else {
      link.other = remote.add();
      link.other.other = link;
      link.other.remote = rank;
      remote.unaccepted.add(link.other);
      remote.notice(scheduler.jitter());
      notice(0);
    }
  }

  @Override
  public LinkSelector selector() {
    return simulation.offersSelectors() ? selector : null;
  }

  @Override
  public void wake() {
    if (!due) {
      due = true;
      turnAfter(scheduler.jitter());
    }
  }

  @Override
  public void close() {
    closed = true;
    links().forEach(SimulatedLink::close);
  }

  /** After a delay, wakes those who then sleep on the links, if one is ready. */
  void notice(long delay) {
    scheduler.after(
        delay,
        rank,
        () -> {
          selector.notice();
          if (onLinks && !due && hasEvents()) {
            wake();
          }
        });
  }

  void forget(SimulatedLink link) {
    links.remove(link);
  }

  private SimulatedLink add() {
    var link = new SimulatedLink(this, scheduler);
    links.add(link);
    return link;
  }

  private boolean hasEvents() {
    return !unaccepted.isEmpty() || links.stream().anyMatch(SimulatedLink::isReady);
  }

  private void turnAfter(long nanos) {
    long turn = ++turns;
    scheduler.after(
        nanos,
        rank,
        () -> {
          if (turn == turns && !closed) {
            agent.run();
          }
        });
  }

  private void turn() {
    due = true;
    while (!unaccepted.isEmpty()) {
      host.accepted(Transport.TCP, unaccepted.removeFirst());
    }
    for (SimulatedLink link : links()) {
      if (link.isReady()) {
        host.ready(link);
      }
    }
    long sleep = host.tick();
    onLinks = !host.callersPoll();
    due = false;
    if (onLinks && hasEvents()) {
      wake();
    } else {
      turnAfter(onLinks ? sleep : Math.min(sleep, PAUSE_NANOS));
    }
  }
}
