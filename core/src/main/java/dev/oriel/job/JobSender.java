package dev.oriel.job;

import dev.oriel.membership.Membership;
import dev.oriel.progress.Contexts;
import dev.oriel.progress.Links;
import dev.oriel.wire.Control;
import java.util.stream.IntStream;

/** Sends messages to the job's context at other ranks. */
public record JobSender(Links links, Membership membership) {

  /** Opens the link if need be. */
  void send(int peer, Control control) {
    links.outbox(peer).send(Contexts.JOB, control);
  }

  void tellLinked(Control control) {
    linked().forEach(rank -> send(rank, control));
  }

  /** Writes at once, for news that must be out before a link closes. */
  void tellLinkedNow(Control control) {
    linked().forEach(rank -> links.outbox(rank).sendNow(Contexts.JOB, control));
  }

  IntStream linked() {
    return links.linked().stream().mapToInt(peer -> peer.id).filter(membership::isRank);
  }
}
