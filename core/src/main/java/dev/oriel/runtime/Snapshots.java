package dev.oriel.runtime;

import dev.oriel.bootstrap.AddressBook;
import dev.oriel.config.Settings;
import dev.oriel.membership.Contacts;
import dev.oriel.membership.Membership;
import dev.oriel.progress.Links;
import dev.oriel.rma.OperationCounters;
import dev.oriel.service.Publisher;
import dev.oriel.target.LockRequest;
import dev.oriel.window.WindowState;
import dev.oriel.wire.Control;
import dev.oriel.wire.PeerIds;
import dev.oriel.wire.Snapshot;
import dev.oriel.wire.Snapshot.Phase;
import dev.oriel.wire.SnapshotCodec;
import java.util.List;
import java.util.stream.IntStream;

/** Describes a rank to an observer, and changes nothing. */
record Snapshots(
    Settings settings,
    Links links,
    Membership membership,
    Contacts contacts,
    AddressBook addressBook,
    OperationCounters counters,
    Publisher publisher) {

  byte[] take(long now, boolean leaving, List<WindowState> windows, boolean withEndpoints) {
    var linked =
        links.linked().stream()
            .map(
                peer ->
                    new Snapshot.Link(
                        PeerIds.rank(peer.id),
                        peer.isEncrypted() ? "TLS" : peer.transport().name()));
    var failed =
        IntStream.range(0, membership.worldSize())
            .filter(rank -> membership.holder(rank) == Membership.NOBODY);
    return SnapshotCodec.encode(
        new Snapshot(
            settings.job(),
            membership.worldSize(),
            settings.rank(),
            ProcessHandle.current().pid(),
            !addressBook.isComplete() ? Phase.JOINING : leaving ? Phase.LEFT : Phase.RUNNING,
            now,
            counters.operations(),
            counters.bytes(),
            linked.toList(),
            failed.mapToObj(this::absence).toList(),
            windows.stream().map(this::part).toList(),
            withEndpoints ? addressBook.tcpEndpoints() : List.of(),
            contacts.stopped().stream().map(Snapshots::byWorldRank).toList(),
            publisher.describe()));
  }

  private Control.Failed absence(int worldRank) {
    int peer = membership.lastHolder(worldRank);
    return peer == Membership.NOBODY
        ? new Control.Failed(worldRank, "it had ended before this rank joined", false)
        : byWorldRank(membership.notice(peer));
  }

  private static Control.Failed byWorldRank(Control.Failed notice) {
    return new Control.Failed(PeerIds.rank(notice.rank()), notice.reason(), notice.hadLeft());
  }

  private Snapshot.Part part(WindowState window) {
    return new Snapshot.Part(
        PeerIds.rank(window.team.worldRank(0)),
        window.team.context(0),
        window.name.isEmpty() ? publisher.publications().nameOf(window) : window.name,
        window.team.size(),
        window.byteSize(window.team.rank()),
        window.exposure.holders().stream().map(Snapshots::lock).toList(),
        window.exposure.waiters().stream().map(Snapshots::lock).toList());
  }

  private static Snapshot.Lock lock(LockRequest request) {
    int peer = request.peer();
    boolean client = PeerIds.isOutsider(peer);
    return new Snapshot.Lock(
        client ? 0 : PeerIds.rank(peer),
        request.exclusive(),
        request.sinceNanos(),
        request.byHandle(),
        client ? PeerIds.clientNumber(peer) : 0);
  }
}
