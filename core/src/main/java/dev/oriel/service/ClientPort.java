package dev.oriel.service;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.Transport;
import dev.oriel.bootstrap.AddressBook;
import dev.oriel.bootstrap.ClientHandshakes;
import dev.oriel.config.HostPort;
import dev.oriel.config.ServiceSettings;
import dev.oriel.progress.Engine;
import dev.oriel.spi.Link;
import dev.oriel.spi.Network;
import dev.oriel.wire.Inbox;
import dev.oriel.wire.PeerIds;
import dev.oriel.wire.Snapshot;
import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Listens for clients, and lets in those that prove their secret, while there is room. */
public final class ClientPort implements ClientHandshakes.Gate {
  private final ServiceSettings settings;
  private final Engine engine;
  private final AddressBook addressBook;
  private final Map<Transport, Network> networks;
  private final ClientHandshakes handshakes;
  private final Publications publications;
  private final Clients clients;

  private @Nullable InetSocketAddress address;

  /** Whether it has told the other ranks its address, and learnt theirs. */
  private boolean ready;

  public ClientPort(
      ServiceSettings settings,
      Engine engine,
      AddressBook addressBook,
      Map<Transport, Network> networks,
      ClientHandshakes handshakes,
      Publications publications,
      Clients clients) {
    this.settings = settings;
    this.engine = engine;
    this.addressBook = addressBook;
    this.networks = networks;
    this.handshakes = handshakes;
    this.publications = publications;
    this.clients = clients;
  }

  public Optional<InetSocketAddress> address() {
    return Optional.ofNullable(address);
  }

  /** Starts to listen, once the awaited windows are there. The caller does not hold the lock. */
  void listenIfDue() {
    BooleanSupplier due = () -> address == null && publications.hasAll(settings.awaited());
    try {
      if (engine.get(due::getAsBoolean)) {
        InetAddress host = host();
        engine.lock();
        try {
          engine.checkRunning();
          address = due.getAsBoolean() ? listen(host) : address;
        } finally {
          engine.unlock();
        }
      }
    } catch (IOException e) {
      throw new RmaException(
          ErrorClass.OTHER,
          "cannot listen for clients at " + settings.address() + ": " + e.getMessage(),
          e);
    }
  }

  /** Under a launcher all ranks are given rank 0's host, and the others then use their own. */
  private InetAddress host() throws IOException {
    InetAddress given = InetAddress.getByName(settings.address().host());
    return PeerIds.rank(addressBook.self()) != 0 && Link.isElsewhere(given)
        ? addressBook.tcpEndpoint(addressBook.self()).getAddress()
        : given;
  }

  private InetSocketAddress listen(InetAddress host) throws IOException {
    int self = addressBook.self();
    int earlier =
        (int)
            addressBook
                .latest()
                .filter(
                    peer ->
                        PeerIds.rank(peer) < PeerIds.rank(self) && addressBook.isOnOwnHost(peer))
                .count();
    int first = settings.address().port();
    if (settings.lastPort() == 0 && earlier > 0) {
      return listen(host, 0);
    }
    // A newcomer may have come to another host than the rank that it replaces.
    int last = Math.max(first, settings.lastPort());
    for (int port = first + earlier, tries = 0; ; port = port < last ? port + 1 : first, tries++) {
      if (port > last) {
        throw new IOException("the range has fewer ports than this host has ranks");
      }
      try {
        return listen(host, port);
      } catch (BindException e) {
        if (PeerIds.generation(self) == 0 || tries == last - first) {
          throw e;
        }
      }
    }
  }

  private InetSocketAddress listen(InetAddress host, int port) throws IOException {
    return Objects.requireNonNull(networks.get(Transport.TCP))
        .listen(new InetSocketAddress(host, port), link -> engine.locked(() -> accepted(link)));
  }

  Snapshot.Service describe() {
    return new Snapshot.Service(
        address == null ? "" : HostPort.of(address).toString(), clients.describe());
  }

  void onPublished() {
    ready = address != null;
  }

  /** Takes a connection that somebody has made to this port. */
  public void accepted(Link link) {
    if (engine.isStopped()) {
      link.close();
    } else {
      handshakes.accept(link, settings.secret(), settings.maxClients(), this);
    }
  }

  @Override
  public boolean isReady() {
    return ready;
  }

  @Override
  public boolean hasRoom() {
    return clients.count() < settings.maxClients();
  }

  @Override
  public void admit(Link link, Inbox inbox) {
    clients.add(link, inbox);
  }
}
