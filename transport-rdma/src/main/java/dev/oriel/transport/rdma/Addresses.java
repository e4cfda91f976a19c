package dev.oriel.transport.rdma;

import java.io.IOException;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The addresses of this machine behind which there may be an RDMA device. */
final class Addresses {
  private Addresses() {}

  /**
   * Returns them in the order of their interfaces' names, so that like machines choose alike.
   *
   * @param setting the value of {@code ORIEL_RDMA_INTERFACE}: an interface's name or its address
   */
  static List<InetAddress> candidates(@Nullable String setting) throws IOException {
    String wanted = setting == null ? "" : setting.strip();
    List<NetworkInterface> all = Collections.list(NetworkInterface.getNetworkInterfaces());
    all.sort(Comparator.comparing(NetworkInterface::getName));
    var found = new ArrayList<InetAddress>();
    for (NetworkInterface each : all) {
      for (InetAddress address : Collections.list(each.getInetAddresses())) {
        boolean named = List.of("", each.getName(), address.getHostAddress()).contains(wanted);
        if (named && address instanceof Inet4Address && each.isUp() && !each.isLoopback()) {
          found.add(address);
        }
      }
    }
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
