package dev.oriel.job;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.Transport;
import dev.oriel.bootstrap.NetworkSetup;
import dev.oriel.bootstrap.Placement;
import dev.oriel.config.Settings;
import dev.oriel.progress.Engine;
import dev.oriel.spi.Network;
import dev.oriel.wire.Handshake;
import dev.oriel.wire.Handshake.Member;
import java.io.IOException;
import java.net.BindException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.HashMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Takes a new rank through the rendezvous. Ranks may start in any order. */
public record Startup(
    Settings settings,
    Engine engine,
    JoinTimer timer,
    NetworkSetup setup,
    Network tcp,
    long token,
    LobbyKeeper keeper,
    Reporter reporter) {

  /** How long a rank that cannot join holds its error back, to tell the others. */
  public static final Duration EXCUSE_LIMIT = Duration.ofSeconds(3);

  /**
   * Meets the others, or is welcomed by them, and returns what it has told them of itself. If this
   * rank finds that it cannot join, it first runs {@code apologise}.
   *
   * @param excuse why this rank cannot join, if it has come only to say so
   */
  public Member meet(@Nullable String excuse, Consumer<RmaException> apologise) {
    Consumer<RmaException> onTrouble = excuse == null ? apologise : _ -> {};
    Member own;
    if (settings.rank() != 0 || (timer.mayBeLate && excuse == null && reporter.findsJob())) {
      own = listen(timer.retry(settings.rendezvous()::locate), 0, onTrouble);
    } else {
      InetSocketAddress planned = timer.retry(settings.rendezvous()::plannedAddress);
      own = listen(planned, planned.getPort(), onTrouble);
      if (keeper.host(own, excuse)) {
        return own;
      }
    }
    reporter.join(excuse == null ? own : new Handshake.Refusal(Handshake.Kind.FINAL, excuse, ""));
    return own;
  }

  private Member listen(InetSocketAddress rankZero, int port, Consumer<RmaException> apologise) {
    Placement placement;
    var endpoints = new HashMap<String, InetSocketAddress>();
    try {
      placement = Placement.of(settings, rankZero);
      boolean oneHost = placement.bound().isLoopbackAddress();
      endpoints.putAll(engine.get(() -> setup.listenOnRdma(oneHost)));
    } catch (RmaException e) {
      apologise.accept(e);
      throw e;
    }
    int bound = bind(new InetSocketAddress(placement.bound(), port));
    endpoints.put(Transport.TCP.name(), new InetSocketAddress(placement.announced(), bound));
    if (setup.localPeers().isWilling()) {
      // A link over shared memory begins as one over TCP.
      endpoints.put(Transport.SHM.name(), endpoints.get(Transport.TCP.name()));
    }
    return new Member(setup.platform().host(), endpoints, token, setup.platform().pid());
  }

  private int bind(InetSocketAddress address) {
    while (true) {
      try {
        return tcp.listen(address).getPort();
      } catch (IOException e) {
        if (!timer.hasPredecessor || !(e instanceof BindException) || timer.nanosLeft() <= 0) {
          throw new RmaException(
              ErrorClass.OTHER, "cannot listen on " + address + ": " + e.getMessage(), e);
        }
      }
      timer.pause("the job before this one to end");
    }
  }
}
