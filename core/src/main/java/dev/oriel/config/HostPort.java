package dev.oriel.config;

import java.net.InetAddress;
import java.net.InetSocketAddress;

/** An address as a user writes it. The host is looked up anew for each use. */
public record HostPort(String host, int port) {
  /** Reads {@code HOST:PORT}, or throws an error that calls the text {@code what}. */
  public static HostPort parse(String what, String text, int lowestPort) {
    return parse(what, text, lowestPort, "HOST:PORT or [IPV6]:PORT");
  }

  static HostPort parse(String what, String text, int lowestPort, String forms) {
    int colon = text.lastIndexOf(':');
    String host = colon < 0 ? "" : text.substring(0, colon).strip();
    if (host.isEmpty() || (host.contains(":") && !host.endsWith("]"))) {
      throw Settings.invalid(what + " is '" + text + "', but must be " + forms);
    }
    String port = text.substring(colon + 1).strip();
    return new HostPort(host, Settings.number("the port in " + what, port, lowestPort, 65535));
  }

  public static HostPort of(InetSocketAddress address) {
    InetAddress host = address.getAddress();
    String digits = host.isAnyLocalAddress() ? "0.0.0.0" : host.getHostAddress();
    return new HostPort(digits.contains(":") ? "[" + digits + "]" : digits, address.getPort());
  }

  @Override
  public String toString() {
    return host + ":" + port;
  }
}
