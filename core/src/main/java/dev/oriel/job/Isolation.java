package dev.oriel.job;

import dev.oriel.bootstrap.AddressBook;
import dev.oriel.membership.Contacts;
import dev.oriel.progress.Contexts;
import dev.oriel.progress.Links;
import dev.oriel.support.Platform;
import dev.oriel.wire.PeerIds;

/** Cuts other ranks off from this one, and names them in the log and to the launcher. */
record Isolation(Platform platform, Links links, Contexts contexts, AddressBook addressBook)
    implements Contacts.Isolator {

  @Override
  public void sever(int peer) {
    // A rank that wakes should find the notice of its expulsion.
    while (links.outbox(peer).write()) {
      // A link may take less than it has room for.
    }
    links.sever(peer);
  }

  @Override
  public boolean mayStore(int peer) {
    return contexts.all().stream().anyMatch(context -> context.isMappedBy(peer));
  }

  @Override
  public void onStopped(int peer, String reason) {
    report(
        peer,
        true,
        "rank %d is stopped: %s; it maps this rank's memory, so it counts as failed only once its process has ended or woken"
            .formatted(PeerIds.rank(peer), reason));
  }

  void report(int peer, boolean stopped, String message) {
    long pid = addressBook.has(peer) ? addressBook.member(peer).pid() : 0;
    platform.reportFailure(PeerIds.rank(peer), pid, stopped, message);
  }
}
