package dev.oriel.wire;

import static com.google.protobuf.ByteString.copyFromUtf8;

import com.google.protobuf.InvalidProtocolBufferException;
import dev.oriel.Transport;
import dev.oriel.proto.Snapshot.Absence;
import dev.oriel.proto.Snapshot.Lock;
import dev.oriel.proto.Snapshot.Part;
import dev.oriel.proto.Snapshot.Phase;
import java.util.List;
import java.util.function.Function;

/**
 * Snapshots to and from protobuf. Text is set as bytes, which turns half a surrogate pair into '?',
 * at which protobuf itself would log a warning.
 */
public final class SnapshotCodec {
  private SnapshotCodec() {}

  public static byte[] encode(Snapshot in) {
    var out =
        dev.oriel.proto.Snapshot.newBuilder()
            .setJobBytes(copyFromUtf8(in.job()))
            .setSize(in.size())
            .setRank(in.rank())
            .setPid(in.pid())
            .setPhase(Phase.valueOf(in.phase().name()))
            .setClockNanos(in.clockNanos())
            .setOperations(in.operations())
            .setBytes(in.bytes());
    for (Snapshot.Link link : in.links()) {
      out.addLinksBuilder().setRank(link.rank()).setTransport(link.transport());
    }
    out.addAllAbsences(map(in.absences(), SnapshotCodec::encode));
    out.addAllStopped(map(in.stopped(), SnapshotCodec::encode));

    for (Snapshot.Part part : in.parts()) {
      out.addPartsBuilder()
          .setFirstRank(part.firstRank())
          .setFirstContext(part.firstContext())
          .setNameBytes(copyFromUtf8(part.name()))
          .setMembers(part.members())
          .setBytes(part.bytes())
          .addAllHolders(map(part.holders(), SnapshotCodec::encode))
          .addAllWaiters(map(part.waiters(), SnapshotCodec::encode));
    }
    in.endpoints().forEach(at -> out.addEndpoints(HandshakeCodec.encode(Transport.TCP.name(), at)));
    out.setClientAddress(in.service().address());
    for (Snapshot.Client client : in.service().clients()) {
      out.addClientsBuilder()
          .setNumber(client.number())
          .setAddress(client.address())
          .setEncrypted(client.encrypted())
          .setHandles(client.handles());
    }
    return out.build().toByteArray();
  }

  private static Absence encode(Control.Failed in) {
    var out = Absence.newBuilder().setRank(in.rank()).setHadLeft(in.hadLeft());
    return out.setReasonBytes(copyFromUtf8(in.reason())).build();
  }

  private static Lock encode(Snapshot.Lock in) {
    var out = Lock.newBuilder().setRank(in.rank()).setExclusive(in.exclusive());
    return out.setSinceNanos(in.sinceNanos())
        .setByHandle(in.byHandle())
        .setClient(in.client())
        .build();
  }

  public static Snapshot decode(byte[] bytes) {
    try {
      var in = dev.oriel.proto.Snapshot.parseFrom(bytes);
      return new Snapshot(
          in.getJob(),
          in.getSize(),
          in.getRank(),
          in.getPid(),
          Snapshot.Phase.valueOf(in.getPhase().name()),
          in.getClockNanos(),
          in.getOperations(),
          in.getBytes(),
          map(in.getLinksList(), m -> new Snapshot.Link(m.getRank(), m.getTransport())),
          map(in.getAbsencesList(), SnapshotCodec::decode),
          map(in.getPartsList(), SnapshotCodec::decode),
          map(in.getEndpointsList(), HandshakeCodec::decode),
          map(in.getStoppedList(), SnapshotCodec::decode),
          new Snapshot.Service(
              in.getClientAddress(),
              map(
                  in.getClientsList(),
                  m ->
                      new Snapshot.Client(
                          m.getNumber(), m.getAddress(), m.getEncrypted(), m.getHandles()))));
    } catch (InvalidProtocolBufferException | IllegalArgumentException e) {
      throw new ProtocolViolation(ProtocolViolation.FOREIGN, e);
    }
  }

  private static Snapshot.Part decode(Part in) {
    return new Snapshot.Part(
        in.getFirstRank(),
        in.getFirstContext(),
        in.getName(),
        in.getMembers(),
        in.getBytes(),
        map(in.getHoldersList(), SnapshotCodec::decode),
        map(in.getWaitersList(), SnapshotCodec::decode));
  }

  private static Control.Failed decode(Absence in) {
    return new Control.Failed(in.getRank(), in.getReason(), in.getHadLeft());
  }

  private static Snapshot.Lock decode(Lock in) {
    return new Snapshot.Lock(
        in.getRank(), in.getExclusive(), in.getSinceNanos(), in.getByHandle(), in.getClient());
  }

  private static <A, B> List<B> map(List<A> items, Function<A, B> convert) {
    return items.stream().map(convert).toList();
  }
}
