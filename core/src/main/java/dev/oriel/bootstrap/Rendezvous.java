package dev.oriel.bootstrap;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.concurrent.atomic.AtomicReference;

/** How the ranks find rank 0 at start-up. Its methods may block, so hold no lock around them. */
public interface Rendezvous {
  /** Returns the address at which rank 0 is to be reached. Port 0 stands for any. */
  default InetSocketAddress plannedAddress() throws IOException {
    return new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
  }

  /** Tells the others, at rank 0, where it really listens. */
  void publish(InetSocketAddress address) throws IOException;

  /** Returns rank 0's address, or throws with the reason why it is not known yet. */
  InetSocketAddress locate() throws IOException;

  static Rendezvous parse(String text) {
    if (text.regionMatches(true, 0, "file:", 0, 5) && !text.matches("(?i)file:\\d*")) {
      return new InFile(Path.of(text.substring(5).strip()));
    }
    int colon = text.lastIndexOf(':');
    String host = colon < 0 ? "" : text.substring(0, colon).strip();
    if (host.isEmpty() || (host.contains(":") && !host.endsWith("]"))) {
      throw Settings.invalid(
          "ORIEL_RENDEZVOUS is '" + text + "', but must be HOST:PORT, [IPV6]:PORT or file:PATH");
    }
    return new AtHost(
        host,
        Settings.number(
            "the port in ORIEL_RENDEZVOUS", text.substring(colon + 1).strip(), 1, 65535));
  }

  /** Returns a rendezvous for ranks that share one JVM. */
  static Rendezvous inMemory() {
    return new InMemory(new AtomicReference<>());
  }

  /** Everybody is told the address beforehand. */
  record AtHost(String host, int port) implements Rendezvous {
    @Override
    public InetSocketAddress plannedAddress() throws IOException {
      return locate();
    }

    @Override
    public void publish(InetSocketAddress address) {}

    @Override
    public InetSocketAddress locate() throws IOException {
      return new InetSocketAddress(InetAddress.getAllByName(host)[0], port);
    }

    @Override
    public String toString() {
      return host + ":" + port;
    }
  }

  /** Rank 0 takes a free port, and writes its address to a file. */
  record InFile(Path path) implements Rendezvous {
    @Override
    public void publish(InetSocketAddress address) throws IOException {
      Path whole = Files.createTempFile(path.toAbsolutePath().getParent(), ".oriel", null);
      Files.writeString(
          whole, address.getAddress().getHostAddress() + " " + address.getPort() + "\n");
      Files.move(whole, path, StandardCopyOption.ATOMIC_MOVE);
    }

    @Override
    public InetSocketAddress locate() throws IOException {
      try {
        String[] words = Files.readString(path).strip().split(" ", 2);
        return new InetSocketAddress(InetAddress.ofLiteral(words[0]), Integer.parseInt(words[1]));
      } catch (NoSuchFileException e) {
        throw new IOException("rank 0 has not written the file", e);
      } catch (IllegalArgumentException | IndexOutOfBoundsException e) {
        throw new IOException("the file holds no address", e);
      }
    }

    @Override
    public String toString() {
      return "file:" + path;
    }
  }

  /** The ranks share this object. */
  record InMemory(AtomicReference<InetSocketAddress> published) implements Rendezvous {
    @Override
    public void publish(InetSocketAddress address) {
      published.set(address);
    }

    @Override
    public InetSocketAddress locate() throws IOException {
      InetSocketAddress address = published.get();
      if (address == null) {
        throw new IOException("rank 0 has not started");
      }
      return address;
    }

    @Override
    public String toString() {
      return "this JVM";
    }
  }
}
