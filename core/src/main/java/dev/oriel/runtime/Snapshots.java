package dev.oriel.runtime;

import com.google.protobuf.ByteString;
import dev.oriel.Transport;
import dev.oriel.proto.Endpoint;
import dev.oriel.proto.Snapshot;
import dev.oriel.target.LockRequest;
import dev.oriel.wire.Team;
import java.net.InetSocketAddress;

/** Describes a rank to an observer, and changes nothing. The caller holds the engine lock. */
final class Snapshots {
  private Snapshots() {}

  static byte[] take(Engine engine, boolean withEndpoints) {
    var out =
        Snapshot.newBuilder()
            .setJobBytes(text(engine.settings.job()))
            .setSize(engine.settings.size())
            .setRank(engine.settings.rank())
            .setPid(ProcessHandle.current().pid())
            .setPhase(phase(engine))
            .setClockNanos(engine.platform.nanoTime())
            .setOperations(engine.counters.operations())
            .setBytes(engine.counters.bytes());
    for (Peer peer : engine.links.linked()) {
      out.addLinks(
          Snapshot.Link.newBuilder().setRank(peer.rank).setTransport(peer.transport().name()));
    }
    for (int rank = 0; rank < engine.settings.size(); rank++) {
      if (engine.membership.failure(rank) != null) {
        out.addAbsences(
            Snapshot.Absence.newBuilder()
                .setRank(rank)
                .setReasonBytes(text(engine.membership.reason(rank)))
                .setHadLeft(engine.membership.hasLeft(rank)));
      }
    }
    engine.lifecycle.windows().forEach(window -> out.addParts(part(window)));
    if (withEndpoints) {
      engine.addressBook.tcpEndpoints().forEach(address -> out.addEndpoints(endpoint(address)));
    }
    return out.build().toByteArray();
  }

  private static Snapshot.Phase phase(Engine engine) {
    if (!engine.addressBook.isComplete()) {
      return Snapshot.Phase.JOINING;
    }
    return engine.lifecycle.isLeaving() ? Snapshot.Phase.LEFT : Snapshot.Phase.RUNNING;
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
    window.exposure.holders().forEach(holder -> out.addHolders(request(team, holder)));
    window.exposure.waiters().forEach(waiter -> out.addWaiters(request(team, waiter)));
    return out.build();
  }

  private static Snapshot.Claim request(Team team, LockRequest request) {
    return Snapshot.Claim.newBuilder()
        .setRank(team.worldRank(request.member()))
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
