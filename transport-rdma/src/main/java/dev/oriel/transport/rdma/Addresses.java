package dev.oriel.transport.rdma;

import java.io.IOException;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.InterfaceAddress;
import java.net.NetworkInterface;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The addresses of this machine behind which there may be an RDMA device. */
final class Addresses {
  /** An IPv4 address, with the name of its interface and the length of its subnet's prefix. */
  record Local(String name, InetAddress address, int prefix) {
    boolean sharesSubnetWith(InetAddress other) {
      return other instanceof Inet4Address
          && Integer.numberOfLeadingZeros(bits(address) ^ bits(other)) >= prefix;
    }

    private static int bits(InetAddress address) {
      return ByteBuffer.wrap(address.getAddress()).getInt();
    }
  }

  private Addresses() {}

  /** Returns them in the order of their interfaces' names, so that like machines choose alike. */
  static List<Local> all() throws IOException {
    var found = new ArrayList<Local>();
    for (NetworkInterface each : Collections.list(NetworkInterface.getNetworkInterfaces())) {
      for (InterfaceAddress entry : each.getInterfaceAddresses()) {
        if (entry.getAddress() instanceof Inet4Address && each.isUp() && !each.isLoopback()) {
          found.add(new Local(each.getName(), entry.getAddress(), entry.getNetworkPrefixLength()));
        }
      }
    }
    found.sort(Comparator.comparing(Local::name));
    return found;
  }

  /**
   * Returns those that a setting allows.
   *
   * @param setting the value of {@code ORIEL_RDMA_INTERFACE}: an interface's name or its address
   */
  static List<Local> named(List<Local> all, @Nullable String setting) throws IOException {
    String wanted = setting == null ? "" : setting.strip();
    List<Local> found =
        all.stream()
            .filter(one -> List.of("", one.name, one.address.getHostAddress()).contains(wanted))
            .toList();
    if (found.isEmpty()) {
      throw new IOException(
          wanted.isEmpty()
              ? "no interface but loopback is up and has an IPv4 address"
              : "ORIEL_RDMA_INTERFACE is '%s', but no such interface is up and has an IPv4 address"
                  .formatted(wanted));
    }
    return found;
  }
}
