package dev.oriel.config;

import java.io.IOException;
import java.math.BigInteger;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.net.Proxy;
import java.net.Socket;
import java.net.SocketException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.StringJoiner;

/** This host's addresses, and which of another's it can reach. */
public final class Interfaces {
  private static final int PROBE_MILLIS = 2000;

  /** One address of an interface. */
  record Local(String name, InetAddress address, Subnet subnet) {
    @Override
    public String toString() {
      return name + " " + address.getHostAddress() + "/" + subnet.bits();
    }
  }

  /** The addresses that have the first {@code bits} bits of {@code base}. */
  record Subnet(InetAddress base, int bits) {
    boolean contains(InetAddress address) {
      byte[] a = base.getAddress();
      byte[] b = address.getAddress();
      int differing = new BigInteger(1, a).xor(new BigInteger(1, b)).bitLength();
      return a.length == b.length && differing <= a.length * Byte.SIZE - bits;
    }
  }

  private Interfaces() {}

  /** Lists the addresses in use, IPv4 first. Link-local IPv6 ones mean nothing to other hosts. */
  static List<Local> all() throws IOException {
    var all = new ArrayList<Local>();
    for (NetworkInterface each : Collections.list(NetworkInterface.getNetworkInterfaces())) {
      if (isUp(each)) {
        for (var entry : each.getInterfaceAddresses()) {
          // The copy has no scope.
          InetAddress address = InetAddress.getByAddress(entry.getAddress().getAddress());
          if (!(address instanceof Inet6Address && address.isLinkLocalAddress())) {
            var subnet = new Subnet(address, entry.getNetworkPrefixLength());
            all.add(new Local(each.getName(), address, subnet));
          }
        }
      }
    }
    all.sort(
        Comparator.comparing((Local local) -> local.address() instanceof Inet6Address)
            .thenComparing(Local::name));
    return all;
  }

  /** Returns the addresses at which others may reach a socket that is bound to this one. */
  static List<InetAddress> standingFor(InetAddress bound) throws IOException {
    if (!bound.isAnyLocalAddress()) {
      return List.of(bound);
    }
    List<InetAddress> outward =
        all().stream().map(Local::address).filter(each -> !each.isLoopbackAddress()).toList();
    return outward.isEmpty() ? List.of(InetAddress.getLoopbackAddress()) : outward;
  }

  /** One address in common proves nothing: every host with Docker has the same on its bridge. */
  static boolean isThisHost(List<InetAddress> addresses) throws IOException {
    return all().stream().map(Local::address).toList().containsAll(addresses);
  }

  /** Picks, among the addresses of one host, the nearest that accepts a connection. */
  static InetSocketAddress reachable(List<InetAddress> addresses, int port) throws IOException {
    if (addresses.size() == 1) {
      return new InetSocketAddress(addresses.get(0), port);
    }
    List<Local> own = all();
    var failures = new StringJoiner(", ", "none of its addresses answers: ", "");
    for (InetAddress address :
        addresses.stream().sorted(Comparator.comparingInt(each -> distance(each, own))).toList()) {
      var candidate = new InetSocketAddress(address, port);
      try (var probe = new Socket(Proxy.NO_PROXY)) {
        probe.connect(candidate, PROBE_MILLIS);
        return candidate;
      } catch (IOException e) {
        failures.add(address.getHostAddress() + " (" + e.getMessage() + ")");
      }
    }
    throw new IOException(failures.toString());
  }

  private static int distance(InetAddress address, List<Local> own) {
    if (address.isLoopbackAddress()) {
      return 0;
    } else if (own.stream().anyMatch(local -> local.address().equals(address))) {
      return 3;
    }
    return own.stream().anyMatch(local -> local.subnet().contains(address)) ? 1 : 2;
  }

  private static boolean isUp(NetworkInterface each) {
    try {
      return each.isUp();
    } catch (SocketException _) {
      // It has gone since it was listed, as a container's does.
      return false;
    }
  }

  /** Returns addresses as they are from here, given where the rank that listed them was reached. */
  public static List<InetSocketAddress> seenFrom(InetAddress lister, List<InetSocketAddress> all) {
    return all.stream()
        .map(
            each ->
                each.getAddress().isLoopbackAddress() && !lister.isLoopbackAddress()
                    ? new InetSocketAddress(lister, each.getPort())
                    : each)
        .toList();
  }
}
