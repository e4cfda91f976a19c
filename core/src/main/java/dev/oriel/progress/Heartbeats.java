package dev.oriel.progress;

import dev.oriel.bootstrap.Handshaker;
import dev.oriel.config.Settings;
import dev.oriel.membership.FailureDetector;
import dev.oriel.support.Platform;
import dev.oriel.wire.Control.Simple;
import dev.oriel.wire.Task;
import java.util.List;

/** Shows the peers that this rank lives, and gives up on silent peers and handshakes. */
public record Heartbeats(
    Settings settings,
    Platform platform,
    Links links,
    FailureDetector detector,
    Handshaker handshaker)
    implements Task {

  @Override
  public boolean run() {
    boolean beats = detector.tick(platform.nanoTime());
    for (Peer peer : List.copyOf(links.linked())) {
      if (beats && peer.outbox.pending() == 0) {
        peer.outbox.send(Contexts.JOB, Simple.HEARTBEAT);
      }
      // A stalled link is not being read, so its silence proves nothing.
      if (peer.heard || peer.isStalled() || (detector.hasExpired(peer.heardAt) && peer.read())) {
        peer.heard = false;
        peer.heardAt = detector.awakeNanos();
      } else if (detector.hasExpired(peer.heardAt)) {
        links.suspect(
            peer.id,
            "rank %d heard nothing from it for %s s"
                .formatted(settings.rank(), settings.failureTimeout().toMillis() / 1000.0));
      }
    }
    handshaker.expire(detector.awakeNanos());
    links.schedule(this, detector.periodNanos());
    return true;
  }
}
