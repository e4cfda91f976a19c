package dev.oriel;

import dev.oriel.runtime.ClientNode;
import dev.oriel.runtime.Options;
import java.time.Duration;

/**
 * A process's connections to a job that {@linkplain Window#publish publishes} windows. Any JVM can
 * be a client, at any time: it is no rank, and its end is no failure of the job.
 *
 * {@snippet :
 * try (Client client = Client.connect("host:7500", secret);
 *     RemoteWindow table = client.open("table");
 *     Epoch _ = table.lock(LockType.EXCLUSIVE, 1)) {
 *   table.putLong(1, 0, table.getLong(1, 0) + 1);
 * }
 * }
 *
 * <p>A client is safe to share among threads. It has one thread of its own, and one connection to
 * each rank that it uses.
 */
public final class Client implements AutoCloseable {
  private final ClientNode node;

  private Client(ClientNode node) {
    this.node = node;
  }

  /**
   * Connects to a service, and waits up to five seconds for one that is starting. A wrong secret is
   * {@link ErrorClass#ACCESS}, and no answer is {@link ErrorClass#PROC_FAILED}.
   *
   * @param address a rank's {@code HOST:PORT} for clients, or several with commas between them
   * @param secret the service's {@code ORIEL_CLIENT_SECRET}
   */
  public static Client connect(String address, String secret) {
    return builder().secret(secret).connect(address);
  }

  /** As the other form, with the secret from {@code ORIEL_CLIENT_SECRET} or its {@code _FILE}. */
  public static Client connect(String address) {
    return builder().connect(address);
  }

  /** Returns a builder, whose settings override the environment's. */
  public static Builder builder() {
    return new Builder();
  }

  /**
   * Returns a new handle on the window that is published under a name, or throws {@link
   * ErrorClass#NAME}. If all connections have been lost, this first connects again.
   */
  public RemoteWindow open(String name) {
    return node.open(name, false);
  }

  /** As {@link #open}, for a handle that is {@linkplain RemoteWindow#isReadOnly read-only}. */
  public RemoteWindow openReadOnly(String name) {
    return node.open(name, true);
  }

  /** Closes the handles, and then the connections. Does nothing the second time. */
  @Override
  public void close() {
    node.close();
  }

  /** The settings of a client. */
  public static final class Builder {
    private final Options options = new Options();

    private Builder() {}

    private Builder set(String variable, Object value) {
      options.set(variable, value);
      return this;
    }

    /** Sets {@code ORIEL_CLIENT_SECRET}. */
    public Builder secret(String secret) {
      return set("ORIEL_CLIENT_SECRET", secret);
    }

    /** Sets {@code ORIEL_ENCRYPTION}. */
    public Builder encryption(Encryption encryption) {
      return set("ORIEL_ENCRYPTION", encryption);
    }

    /** Sets {@code ORIEL_FAILURE_TIMEOUT}: how long a silent rank is waited for. */
    public Builder failureTimeout(Duration timeout) {
      return set("ORIEL_FAILURE_TIMEOUT", timeout);
    }

    /** Sets {@code ORIEL_CONNECT_TIMEOUT}: how long to wait for a service that is starting. */
    public Builder connectTimeout(Duration timeout) {
      return set("ORIEL_CONNECT_TIMEOUT", timeout);
    }

    /** Connects as {@link Client#connect(String, String)} does. */
    public Client connect(String address) {
      return new Client(ClientNode.connect(options, address));
    }
  }
}
