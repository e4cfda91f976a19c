package dev.oriel.spi;

import dev.oriel.Transport;
import java.net.InetAddress;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** The rank that a {@link Network} works for. Call it without holding any lock of a link. */
public interface Host {
  /** Returns the number of ranks in the job. */
  int jobSize();

  /**
   * Returns a transport's setting by the name of its variable, such as {@code
   * ORIEL_RDMA_INTERFACE}, or null if neither the builder nor the environment gives it.
   */
  @Nullable String setting(String variable);

  /** Returns how long a silent rank is waited for. */
  Duration failureTimeout();

  /** Returns whether {@code ORIEL_INTERFACE} is set, and matches one of this host's addresses. */
  boolean isChosen(InetAddress address);

  /** Returns 64 hexadecimal digits that only the job's ranks can derive from a statement. */
  String prove(String statement);

  /** Takes over a link that somebody has dialled. The host authenticates it. */
  void accepted(Transport transport, Link link);

  /** Serves a link for which the condition of {@link Link#watch} holds. */
  void ready(Link link);

  /**
   * Sends waiting batches and runs timers. The agent calls this each time before it sleeps.
   *
   * @return the nanoseconds for which the agent may sleep, unless it is woken or a link is ready
   */
  long tick();

  /**
   * Returns whether the application's threads are polling the links themselves. The network should
   * then not sleep on its links, where every reply would wake it, but look at them at each tick.
   */
  boolean callersPoll();
}
