package dev.oriel.origin;

import dev.oriel.spi.DirectAccess;
import dev.oriel.wire.Frame;
import dev.oriel.wire.Limits;
import dev.oriel.wire.PeerTable;
import dev.oriel.wire.Peers;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;

/** What one rank's accesses to all windows have in common. */
public final class Origin {
  private static final int MAX_SPARE_REPLIES = 8192;

  final Peers peers;
  final int parkAllowance;

  private final PeerTable<LinkUsage> usages = new PeerTable<>();
  private final ArrayDeque<PendingReply> spareReplies = new ArrayDeque<>();

  public Origin(Peers peers, int jobSize) {
    this.peers = peers;
    this.parkAllowance = Limits.parkedBytes(jobSize);
  }

  /** Returns a pipeline. Ranks without RDMA never load the subclass, and so pay nothing for it. */
  public Pipeline pipeline(int worldRank, int context, Runnable onLockAnswered) {
    return context < Frame.GUEST && peers.mayBeDirect(worldRank)
        ? DirectPipeline.create(this, worldRank, context, onLockAnswered)
        : new Pipeline(this, worldRank, context, onLockAnswered);
  }

  /** Takes in the direct transfers that have finished on a link, and says if there were any. */
  public boolean collect(int worldRank, DirectAccess link) {
    boolean moved = false;
    for (MemorySegment data = link.takeFinished(); data != null; data = link.takeFinished()) {
      usage(worldRank).flights.removeFirst().onFinished(data);
      moved = true;
    }
    return moved;
  }

  /** Forgets a peer whose id will not be used again. */
  public void forget(int peer) {
    usages.remove(peer);
  }

  LinkUsage usage(int peer) {
    LinkUsage usage = usages.get(peer);
    return usage != null ? usage : usages.add(peer, new LinkUsage());
  }

  PendingReply reply(PendingReply.Kind kind, long ticket, int dataBytes) {
    PendingReply reply = spareReplies.pollLast();
    if (reply == null) {
      reply = new PendingReply();
    }
    reply.kind = kind;
    reply.ticket = ticket;
    reply.missingBytes = dataBytes;
    reply.cost = Limits.ITEM_BYTES + dataBytes;
    reply.position = 0;
    return reply;
  }

  void recycle(PendingReply reply) {
    reply.segment = null;
    reply.span = null;
    reply.transfer = null;
    reply.fault = null;
    if (spareReplies.size() < MAX_SPARE_REPLIES) {
      spareReplies.addLast(reply);
    }
  }
}
