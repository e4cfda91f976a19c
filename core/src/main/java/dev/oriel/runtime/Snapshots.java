package dev.oriel.runtime;

import com.google.protobuf.ByteString;
import dev.oriel.Transport;
import dev.oriel.bootstrap.AddressBook;
import dev.oriel.config.Settings;
import dev.oriel.membership.Membership;
import dev.oriel.progress.Links;
import dev.oriel.progress.Peer;
import dev.oriel.proto.Endpoint;
import dev.oriel.proto.Snapshot;
import dev.oriel.rma.OperationCounters;
import dev.oriel.target.LockRequest;
import dev.oriel.window.WindowState;
import dev.oriel.wire.Team;
import java.net.InetSocketAddress;
import java.util.List;

/** Describes a rank to an observer, and changes nothing. */
final class Snapshots {
  private final Settings settings;
  private final Links links;
  private final Membership membership;
  private final AddressBook addressBook;
  private final OperationCounters counters;

  Snapshots(
      Settings settings,
      Links links,
      Membership membership,
      AddressBook addressBook,
      OperationCounters counters) {
    this.settings = settings;
    this.links = links;
    this.membership = membership;
    this.addressBook = addressBook;
    this.counters = counters;
  }

  byte[] take(long now, boolean leaving, List<WindowState> windows, boolean withEndpoints) {
    var out =
        Snapshot.newBuilder()
            .setJobBytes(text(settings.job()))
            .setSize(settings.size())
            .setRank(settings.rank())
            .setPid(ProcessHandle.current().pid())
            .setPhase(
                !addressBook.isComplete()
                    ? Snapshot.Phase.JOINING
                    : leaving ? Snapshot.Phase.LEFT : Snapshot.Phase.RUNNING)
            .setClockNanos(now)
            .setOperations(counters.operations())
            .setBytes(counters.bytes());
    for (Peer peer : links.linked()) {
      out.addLinks(
          Snapshot.Link.newBuilder().setRank(peer.id()).setTransport(peer.transport().name()));
    }
    for (int rank = 0; rank < settings.size(); rank++) {
      if (membership.failure(rank) != null) {
        out.addAbsences(
            Snapshot.Absence.newBuilder()
                .setRank(rank)
                .setReasonBytes(text(membership.notice(rank).reason()))
                .setHadLeft(membership.hasLeft(rank)));
      }
    }
    windows.forEach(window -> out.addParts(part(window)));
    if (withEndpoints) {
      addressBook.tcpEndpoints().forEach(address -> out.addEndpoints(endpoint(address)));
    }
    return out.build().toByteArray();
  }

  private static Snapshot.Part part(WindowState window) {
    Team team = window.team;
    var out =
        Snapshot.Part.newBuilder()
            .setFirstRank(team.worldRank(0))
            .setFirstContext(team.context(0))
            .setNameBytes(text(window.name))
            .setMembers(team.size())
            .setBytes(window.byteSize(team.rank()));
    window.exposure.holders().forEach(holder -> out.addHolders(request(holder)));
    window.exposure.waiters().forEach(waiter -> out.addWaiters(request(waiter)));
    return out.build();
  }

  private static Snapshot.Claim request(LockRequest request) {
    return Snapshot.Claim.newBuilder()
        .setRank(request.peer())
        .setExclusive(request.exclusive())
        .setSinceNanos(request.sinceNanos())
        .build();
  }

  private static Endpoint endpoint(InetSocketAddress address) {
    return Endpoint.newBuilder()
        .setTransport(Transport.TCP.name())
        .setAddress(ByteString.copyFrom(address.getAddress().getAddress()))
        .setPort(address.getPort())
        .build();
  }

  /** Turns half a surrogate pair into '?', at which protobuf itself would log a warning. */
  private static ByteString text(String text) {
    return ByteString.copyFromUtf8(text);
  }
}
