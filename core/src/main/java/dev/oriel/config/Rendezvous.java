package dev.oriel.config;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.concurrent.atomic.AtomicReference;

/**
 * How ranks find rank 0 at start-up, and newcomers the job. Its methods may block, so hold no lock
 * around them.
 */
public interface Rendezvous {
  /** Returns the address at which rank 0 is to be reached. Port 0 stands for any. */
  default InetSocketAddress plannedAddress() throws IOException {
    return new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
  }

  /** Tells the others, at rank 0, where it really listens. */
  default void publish(InetSocketAddress address) throws IOException {}

  /** Returns rank 0's address, or throws with the reason why it is not known yet. */
  InetSocketAddress locate() throws IOException;

  /** Leaves every rank's address where an observer finds it without rank 0's help, if it can. */
  default void publishRanks(List<InetSocketAddress> ranks) {}

  /** Removes what {@link #publishRanks} has left in a place of Oriel's choice: the job is over. */
  default void withdrawRanks() {}

  /** Returns what {@link #publishRanks} has left, in rank order, or nothing. */
  default List<InetSocketAddress> locateRanks() throws IOException {
    return List.of();
  }

  /** Returns whether a job that already runs may be found here. Quick. */
  default boolean mayHaveJob() {
    return true;
  }

  /** Learns that this rank is in a job, whose secret no later {@link #locate} may change. */
  default void keepSecret() {}

  /** Leads newcomers to this rank of a running job from now on, if that can be done. */
  default void takeOver(InetSocketAddress address, List<InetSocketAddress> ranks)
      throws IOException {}

  /** Returns whether a launcher has said that no new process will come for a rank. */
  default boolean isLost(int rank) {
    return false;
  }

  /** Ends what {@link #publish} began, once nobody else is expected. */
  default void withdraw() {}

  /** Returns the secret of a job to which the user gave none. */
  Secret supplySecret(Map<String, String> variables);

  /** Returns whether ranks may be on other hosts, even if this one finds rank 0 on loopback. */
  default boolean mayLeaveHost() {
    return false;
  }

  /** Returns whether a refusal may come from some other job, at an address that is out of date. */
  default boolean mayBeStale() {
    return false;
  }

  /** Returns whether rank 0 has published another address since {@link #locate}. Quick. */
  default boolean hasMoved() {
    return false;
  }

  /** Returns a rank whose process is known to have ended. */
  default OptionalInt endedRank() {
    return OptionalInt.empty();
  }

  /** Returns what to add to the error when ranks do not find each other. */
  default String advice() {
    return "";
  }

  /**
   * Reads {@code ORIEL_RENDEZVOUS}.
   *
   * @param spansHosts whether a launcher may have put the ranks on several hosts
   */
  static Rendezvous parse(String text, boolean spansHosts) {
    if (text.regionMatches(true, 0, "file:", 0, 5) && !text.matches("(?i)file:\\d*")) {
      return new JobFile(Path.of(text.substring(5).strip()), spansHosts, /* chosen= */ false);
    }
    HostPort at =
        HostPort.parse("ORIEL_RENDEZVOUS", text, 1, "HOST:PORT, [IPV6]:PORT or file:PATH");
    return new AtHost(at.host(), at.port());
  }

  /** Returns a rendezvous for ranks that share one JVM. */
  static Rendezvous inMemory() {
    return new InMemory(new AtomicReference<>(), new Secret(Secret.nonce()));
  }

  /** Everybody is told the address beforehand. */
  record AtHost(String host, int port) implements Rendezvous {
    @Override
    public InetSocketAddress plannedAddress() throws IOException {
      return new InetSocketAddress(InetAddress.getByName(host), port);
    }

    @Override
    public Secret supplySecret(Map<String, String> variables) {
      return new Secret(UserFiles.secret(variables), true);
    }

    @Override
    public InetSocketAddress locate() throws IOException {
      List<InetAddress> addresses = List.of(InetAddress.getAllByName(host));
      return addresses.getFirst().isLoopbackAddress()
          ? new InetSocketAddress(addresses.getFirst(), port)
          : Interfaces.reachable(addresses, port);
    }

    /** Debian maps a host's own name to 127.0.1.1, while other hosts get its real address. */
    @Override
    public boolean mayLeaveHost() {
      return !host.matches("(?i)(.*\\.|ip6-)?localhost(\\..*)?|[0-9.]+|.*:.*");
    }

    @Override
    public String toString() {
      return host + ":" + port;
    }
  }

  /** The ranks share this object. */
  record InMemory(AtomicReference<InetSocketAddress> published, Secret secret)
      implements Rendezvous {
    @Override
    public Secret supplySecret(Map<String, String> variables) {
      return secret;
    }

    @Override
    public void publish(InetSocketAddress address) {
      published.set(address);
    }

    @Override
    public boolean mayHaveJob() {
      return published.get() != null;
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
