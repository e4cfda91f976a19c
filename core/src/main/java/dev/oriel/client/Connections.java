package dev.oriel.client;

import dev.oriel.Transport;
import dev.oriel.bootstrap.ClientHandshakes;
import dev.oriel.membership.Keepalive;
import dev.oriel.origin.Origin;
import dev.oriel.progress.Contexts;
import dev.oriel.progress.Links;
import dev.oriel.spi.Network;
import dev.oriel.wire.Task;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.LongConsumer;

/**
 * A client's connections, at most one of which is in use for each rank's process. As a task, it
 * ticks for them and for their handshakes. The caller holds the engine lock.
 */
public final class Connections implements Task {
  private final Links links;
  private final Contexts contexts;
  private final Origin origin;
  private final ClientHandshakes handshakes;
  private final Map<Transport, Network> networks;
  private final Duration failureTimeout;
  private final Set<Connection> all = new LinkedHashSet<>();
  private final Map<Long, Connection> byToken = new HashMap<>();
  private final LongConsumer onTick;

  /** {@code onTick} hears how much time has passed. */
  public Connections(
      Links links,
      Contexts contexts,
      Origin origin,
      ClientHandshakes handshakes,
      Map<Transport, Network> networks,
      Duration failureTimeout,
      LongConsumer onTick) {
    this.links = links;
    this.contexts = contexts;
    this.origin = origin;
    this.handshakes = handshakes;
    this.networks = networks;
    this.failureTimeout = failureTimeout;
    this.onTick = onTick;
  }

  /** Starts to connect to the process with a token, or with 0 to whichever answers. */
  Connection dial(InetSocketAddress address, long token) {
    var connection = new Connection(this, links, contexts, address, failureTimeout);
    all.add(connection);
    try {
      handshakes.dial(
          Objects.requireNonNull(networks.get(Transport.TCP)).dial(address), token, connection);
    } catch (IOException e) {
      connection.onBroken(String.valueOf(e.getMessage()));
    }
    return connection;
  }

  /** Returns the connection to a process, which may have only just begun. */
  Connection to(InetSocketAddress address, long token) {
    return byToken.computeIfAbsent(token, _ -> dial(address, token));
  }

  /** Learns which process a connection leads to. */
  void identify(Connection connection, long token) {
    if (connection.isLinked()) {
      byToken.putIfAbsent(token, connection);
    }
  }

  /** Returns those that are open, the oldest first. */
  List<Connection> linked() {
    return all.stream().filter(Connection::isLinked).toList();
  }

  void abandon(Connection connection) {
    links.cutOff(connection.peer, "it did not answer in time");
  }

  void remove(Connection connection) {
    all.remove(connection);
    byToken.values().remove(connection);
    origin.forget(connection.peer);
  }

  @Override
  public boolean run() {
    long nanos = Keepalive.periodNanos(failureTimeout.toNanos());
    onTick.accept(nanos);
    all.forEach(connection -> connection.tick(nanos));
    links.schedule(this, nanos);
    return true;
  }
}
