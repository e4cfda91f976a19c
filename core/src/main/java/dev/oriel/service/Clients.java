package dev.oriel.service;

import dev.oriel.ErrorClass;
import dev.oriel.Transport;
import dev.oriel.membership.Keepalive;
import dev.oriel.progress.Links;
import dev.oriel.spi.Link;
import dev.oriel.target.Exposure;
import dev.oriel.target.Target;
import dev.oriel.wire.Fault;
import dev.oriel.wire.Inbox;
import dev.oriel.wire.Snapshot;
import dev.oriel.wire.Task;
import java.time.Duration;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The clients of one rank, and the limits that they share. As a task, it ticks while there are any.
 */
public final class Clients implements Task {
  private static final int MAX_HANDLES = 1 << 16;
  private static final long MAX_LAYOUT_BYTES = 64 << 20;

  final Links links;
  final Target target;
  final Publications publications;
  final Duration failureTimeout;

  private final Duration lockLimit;
  private final long periodNanos;
  private final Map<Integer, ClientSession> sessions = new LinkedHashMap<>();
  private int handles;
  private long layoutBytes;
  private boolean ticking;

  public Clients(
      Links links,
      Target target,
      Publications publications,
      Duration failureTimeout,
      Duration lockLimit) {
    this.links = links;
    this.target = target;
    this.publications = publications;
    this.failureTimeout = failureTimeout;
    this.lockLimit = lockLimit;
    periodNanos =
        Math.min(
            Keepalive.periodNanos(failureTimeout.toNanos()),
            Keepalive.periodNanos(lockLimit.toNanos()));
  }

  int count() {
    return sessions.size();
  }

  List<Snapshot.Client> describe() {
    return sessions.values().stream().map(ClientSession::describe).toList();
  }

  /** Takes over a link whose handshake is done. */
  public void add(Link link, Inbox inbox) {
    var session = new ClientSession(this, link);
    sessions.put(session.peer, session);
    links.linked(session.peer, Transport.TCP, link, inbox);
    if (!ticking) {
      ticking = true;
      links.schedule(this, periodNanos);
    }
  }

  void remove(ClientSession session) {
    sessions.remove(session.peer);
  }

  /** Counts a new handle, or returns why there is no room for it. */
  @Nullable Fault addHandle() {
    if (handles == MAX_HANDLES) {
      return new Fault(
          ErrorClass.NO_MEM,
          "its clients have " + MAX_HANDLES + " handles open, which is the limit");
    }
    handles++;
    return null;
  }

  void removeHandle() {
    handles--;
  }

  void addLayoutBytes(long change) {
    layoutBytes += change;
    if (change > 0 && layoutBytes > MAX_LAYOUT_BYTES) {
      // Those that have been cut off are about to give theirs back.
      List<ClientSession> live = sessions.values().stream().filter(ClientSession::isLive).toList();
      if (live.stream().mapToLong(ClientSession::layoutBytes).sum() > MAX_LAYOUT_BYTES) {
        Collections.max(live, Comparator.comparingLong(ClientSession::layoutBytes))
            .cutOff(
                "the clients' datatypes took more than "
                    + (MAX_LAYOUT_BYTES >> 20)
                    + " MiB, and its own took the most");
      }
    }
  }

  @Override
  public boolean run() {
    for (Exposure exposure : publications.exposures()) {
      exposure.findHogs(periodNanos, lockLimit.toNanos(), this::cutOffHog);
    }
    sessions.values().forEach(session -> session.tick(periodNanos));
    ticking = !sessions.isEmpty();
    if (ticking) {
      links.schedule(this, periodNanos);
    }
    return false;
  }

  private void cutOffHog(int peer) {
    Objects.requireNonNull(sessions.get(peer))
        .cutOff(
            "it held a lock for more than %s s while others waited for it (ORIEL_CLIENT_LOCK_LIMIT)"
                .formatted(lockLimit.toMillis() / 1000.0));
  }
}
