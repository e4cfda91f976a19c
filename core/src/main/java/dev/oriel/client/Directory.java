package dev.oriel.client;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.WindowFlavor;
import dev.oriel.config.HostPort;
import dev.oriel.epoch.TargetBounds;
import dev.oriel.epoch.TargetBounds.Destination;
import dev.oriel.membership.Membership;
import dev.oriel.memory.Doorbells;
import dev.oriel.progress.Engine;
import dev.oriel.progress.Waiter;
import dev.oriel.support.Platform;
import dev.oriel.window.HandleState;
import dev.oriel.window.WindowState;
import dev.oriel.wire.Condition;
import dev.oriel.wire.Control;
import dev.oriel.wire.Fault;
import java.lang.foreign.MemorySegment;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Finds a rank that answers, and asks it where a window's parts are. The caller holds no lock. */
public final class Directory {
  private static final long FIRST_PAUSE_NANOS = 5_000_000;
  private static final long MAX_PAUSE_NANOS = 200_000_000;
  private static final int MAX_LEARNT = 8;
  private static final Doorbells NO_DOORBELLS =
      new Doorbells(MemorySegment.NULL, MemorySegment.NULL);

  private final Engine engine;
  private final Platform platform;
  private final Waiter waiter;
  private final Connections connections;
  private final List<HostPort> given;
  private final Duration timeout;

  /** Some owners of the window that was opened last, for when none of those given answers. */
  private volatile List<InetSocketAddress> learnt = List.of();

  /**
   * Whether a thread is connecting. Others wait for it, or each would leave a connection behind.
   */
  private boolean connecting;

  public Directory(
      Engine engine,
      Platform platform,
      Waiter waiter,
      Connections connections,
      List<HostPort> given,
      Duration timeout) {
    this.engine = engine;
    this.platform = platform;
    this.waiter = waiter;
    this.connections = connections;
    this.given = given;
    this.timeout = timeout;
  }

  /** Returns once a rank has let this client in. It waits for a service that is starting. */
  public void connect() {
    var _ = anyConnection();
  }

  private Connection anyConnection() {
    long deadline = platform.nanoTime() + timeout.toNanos();
    engine.lock();
    try {
      waiter.await(_ -> !connecting, 0, Platform.FOREVER, null);
      List<Connection> linked = connections.linked();
      if (!linked.isEmpty()) {
        return linked.getLast();
      }
      connecting = true;
    } finally {
      engine.unlock();
    }
    try {
      return reach(deadline);
    } finally {
      engine.locked(
          () -> {
            connecting = false;
            engine.changed();
          });
    }
  }

  /** Dials all that it knows of at once, so that one which is silent holds up no other. */
  private Connection reach(long deadline) {
    for (long pause = FIRST_PAUSE_NANOS; ; pause = Math.min(2 * pause, MAX_PAUSE_NANOS)) {
      var reasons = new ArrayList<String>();
      Set<InetSocketAddress> addresses = addresses(reasons);
      long nanos = pause;
      engine.lock();
      try {
        engine.checkOpen();
        Connection first =
            firstOf(
                addresses.stream().map(at -> connections.dial(at, 0)).toList(), deadline, reasons);
        if (first != null) {
          return first;
        } else if (deadline - platform.nanoTime() <= nanos) {
          throw new RmaException(
              ErrorClass.PROC_FAILED,
              "no service answered within %s s: %s"
                  .formatted(timeout.toMillis() / 1000.0, String.join("; ", reasons)));
        }
        waiter.await(_ -> false, 0, nanos, null);
      } finally {
        engine.unlock();
      }
    }
  }

  private Set<InetSocketAddress> addresses(List<String> reasons) {
    var addresses = new LinkedHashSet<InetSocketAddress>();
    for (HostPort address : given) {
      try {
        for (InetAddress host : InetAddress.getAllByName(address.host())) {
          addresses.add(new InetSocketAddress(host, address.port()));
        }
      } catch (UnknownHostException _) {
        reasons.add("the host " + address.host() + " is unknown");
      }
    }
    addresses.addAll(learnt);
    return addresses;
  }

  private @Nullable Connection firstOf(
      List<Connection> dialled, long deadline, List<String> reasons) {
    Connection first = null;
    try {
      waiter.await(
          _ ->
              dialled.stream().anyMatch(Connection::isLinked)
                  || dialled.stream().allMatch(each -> each.end() != null),
          0,
          deadline - platform.nanoTime(),
          null);
      first = dialled.stream().filter(Connection::isLinked).findFirst().orElse(null);
    } finally {
      for (Connection each : dialled) {
        if (!each.equals(first)) {
          connections.abandon(each);
        }
      }
      waiter.flush();
    }
    if (first == null) {
      dialled.forEach(each -> Fault.throwIfAny(each.refusal()));
      dialled.forEach(each -> reasons.add(Objects.requireNonNull(each.end()).reason()));
    }
    return first;
  }

  /** Returns the window that is published under a name. Any rank that is connected may know it. */
  public HandleState.Subject find(String name, boolean readOnly) {
    Fault unknown = null;
    for (Connection connection : engine.get(connections::linked)) {
      try {
        return engine.get(() -> list(connection, name, readOnly));
      } catch (RmaException e) {
        if (e.errorClass() == ErrorClass.NAME) {
          unknown = new Fault(ErrorClass.NAME, String.valueOf(e.getMessage()));
        } else if (e.errorClass() != ErrorClass.PROC_FAILED) {
          throw e;
        }
      }
    }
    Fault.throwIfAny(unknown);
    Connection connection = anyConnection();
    return engine.get(() -> list(connection, name, readOnly));
  }

  private HandleState.Subject list(Connection connection, String name, boolean readOnly) {
    Control.Listing head = ask(connection, name, 0);
    var places = new ArrayList<>(head.places());
    while (places.size() < head.partCount()) {
      Control.Listing next = ask(connection, name, places.size());
      if (next.ownContext() != head.ownContext() || next.places().isEmpty()) {
        throw new RmaException(ErrorClass.WIN, "the window was freed while it was being opened");
      }
      places.addAll(next.places());
    }
    connections.identify(connection, head.ownToken());
    places.replaceAll(place -> placed(place, connection, head.ownToken()));
    learnt =
        places.stream()
            .filter(place -> place.absence().isEmpty())
            .map(Control.Place::address)
            .limit(MAX_LEARNT)
            .toList();
    return new HandleState.Subject(
        name,
        "window \"" + name + "\"",
        head.info(),
        readOnly || head.readOnly(),
        places.size(),
        new WindowState.Shape(
            head.dynamic() ? WindowFlavor.DYNAMIC : WindowFlavor.ALLOCATE,
            part -> places.get(part).bytes(),
            part -> places.get(part).unit()),
        -1,
        new int[0],
        part -> destination(places.get(part), head.dynamic()),
        access -> absence(access.rank(), places.get(access.rank())));
  }

  private Control.Listing ask(Connection connection, String name, int firstPart) {
    engine.checkOpen();
    Connection.Question question = connection.ask(new Control.Lookup(name, firstPart));
    waiter.await(
        Condition.of(connection.peer, question::isSettled, () -> "a look-up"),
        0,
        Platform.FOREVER,
        null);
    Fault.throwIfAny(question.fault);
    return Objects.requireNonNull(question.listing);
  }

  /** The rank that has answered is where it was found, which may be behind a forwarded port. */
  private static Control.Place placed(
      Control.Place place, Connection informant, long informantsToken) {
    InetSocketAddress address = place.address();
    if (place.token() == informantsToken) {
      address = informant.address;
    } else if (address.getAddress().isAnyLocalAddress()) {
      address = new InetSocketAddress(informant.address.getAddress(), address.getPort());
    }
    return new Control.Place(
        address, place.token(), place.context(), place.bytes(), place.unit(), place.absence());
  }

  private Destination destination(Control.Place place, boolean dynamic) {
    boolean reachable = place.absence().isEmpty() && !engine.isStopped();
    return new Destination(
        reachable ? connections.to(place.address(), place.token()).peer : Membership.NOBODY,
        place.context(),
        dynamic ? TargetBounds.DYNAMIC : place.bytes(),
        place.unit(),
        null,
        0,
        NO_DOORBELLS);
  }

  private static @Nullable Fault absence(int part, Control.Place place) {
    return place.absence().isEmpty()
        ? null
        : new Fault(
            ErrorClass.PROC_FAILED, "part " + part + " cannot be reached: " + place.absence());
  }
}
