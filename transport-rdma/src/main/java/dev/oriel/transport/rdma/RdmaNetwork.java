package dev.oriel.transport.rdma;

import dev.oriel.Transport;
import dev.oriel.spi.Host;
import dev.oriel.spi.Link;
import dev.oriel.spi.Network;
import dev.oriel.transport.rdma.Addresses.Local;
import dev.oriel.transport.rdma.verbs.Extensions;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * One rank's adapters, and the choice among them. It listens on the fastest of each subnet, and
 * announces each with its speed and its {@linkplain Tokens ticket}.
 */
final class RdmaNetwork implements Network {
  /** Each costs a thread and a completion queue, even if it is never used. */
  private static final int MAX_PORTS = 4;

  private static final Pattern OFFER = Pattern.compile(Transport.RDMA + " (\\d{1,9}) (\\w+)");

  /** A way from one of this rank's ports to one of another's. */
  private record Route(Port from, InetSocketAddress to, int megabits, String ticket) {
    boolean isInOneSubnet() {
      return from.local.sharesSubnetWith(to.getAddress());
    }
  }

  /** The fastest first. */
  private final List<Port> ports;

  private RdmaNetwork(List<Port> ports) {
    this.ports = ports;
  }

  /** Opens the devices that work, or throws with what is wrong with each. */
  static Network open(Host host, int rank, Extensions extensions, List<Local> addresses)
      throws IOException {
    var reasons = new StringJoiner("; ", "no address has a usable RDMA device: ", "");
    var found = new ArrayList<Port>();
    for (Local local : Addresses.named(addresses, host.setting("ORIEL_RDMA_INTERFACE"))) {
      try {
        found.add(Port.open(host, rank, extensions, local));
      } catch (IOException e) {
        reasons.add(local.address().getHostAddress() + ": " + e.getMessage());
      }
    }
    List<Port> ports = choose(host, found);
    found.stream().filter(port -> !ports.contains(port)).forEach(Port::close);
    if (ports.isEmpty()) {
      throw new IOException(reasons.toString());
    }
    var network = new RdmaNetwork(ports);
    Device first = ports.getFirst().device;
    try {
      synchronized (first.lock) {
        // A limit that leaves no room for the buffers is better found now than by every peer.
        first.prepare();
      }
    } catch (IOException e) {
      network.close();
      throw e;
    }
    return network;
  }

  /** {@code ORIEL_INTERFACE} decides, unless it names an interface that has no adapter. */
  private static List<Port> choose(Host host, List<Port> found) {
    List<Port> named = found.stream().filter(port -> host.isChosen(port.local.address())).toList();
    var bySpeed = new ArrayList<>(named.isEmpty() ? found : named);
    bySpeed.sort(Comparator.comparingInt(port -> -port.device.limits.megabits()));
    var chosen = new ArrayList<Port>();
    for (Port port : bySpeed) {
      if (chosen.size() < MAX_PORTS
          && chosen.stream()
              .noneMatch(other -> other.local.sharesSubnetWith(port.local.address()))) {
        chosen.add(port);
      }
    }
    return chosen;
  }

  /** Listens at the devices' own addresses, whichever is asked for. */
  @Override
  public InetSocketAddress listen(InetSocketAddress address) throws IOException {
    for (Port port : ports) {
      port.listen();
    }
    return ports.getFirst().bound;
  }

  @Override
  public Map<String, InetSocketAddress> offers() {
    var offers = new HashMap<String, InetSocketAddress>();
    for (Port port : ports) {
      String name = Transport.RDMA + " " + port.device.limits.megabits() + " " + port.tokens.ticket;
      offers.put(name, port.bound);
    }
    return offers;
  }

  @Override
  public Link dial(InetSocketAddress address) throws IOException {
    return dial(address, Map.of());
  }

  /** Prefers two ports in one subnet, which are sure to reach each other, and then the fastest. */
  @Override
  public Link dial(InetSocketAddress address, Map<String, InetSocketAddress> offers)
      throws IOException {
    var routes = new ArrayList<Route>();
    for (Port port : ports) {
      for (var offer : new TreeMap<>(offers).entrySet()) {
        Matcher parts = OFFER.matcher(offer.getKey());
        if (parts.matches()) {
          int megabits = Math.min(port.device.limits.megabits(), Integer.parseInt(parts.group(1)));
          routes.add(new Route(port, offer.getValue(), megabits, parts.group(2)));
        }
      }
    }
    Route best =
        routes.stream()
            .max(Comparator.comparing(Route::isInOneSubnet).thenComparingInt(Route::megabits))
            .orElseThrow(() -> new IOException("it has issued no ticket for RDMA"));
    return best.from.dial(best.to, best.ticket);
  }

  @Override
  public boolean isDirect() {
    return true;
  }

  @Override
  public void wake() {
    for (int i = 0; i < ports.size(); i++) {
      ports.get(i).wake();
    }
  }

  @Override
  public void close() {
    ports.forEach(Port::close);
  }
}
