package dev.oriel.origin;

import dev.oriel.spi.DirectAccess;
import dev.oriel.wire.Limits;
import dev.oriel.wire.Peers;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** What one rank's accesses to all windows have in common. */
public final class Origin {
  private static final int MAX_SPARE_REPLIES = 8192;

  final Peers peers;
  final int parkAllowance;

  private final @Nullable LinkUsage[] usages;
  private final ArrayList<Pipeline> backlogged = new ArrayList<>();
  private final ArrayDeque<PendingReply> spareReplies = new ArrayDeque<>();
  private final ArrayList<Access> ungranted = new ArrayList<>();

  /** Read without the lock. A thread looks only for its own requests, whose writes it sees. */
  private int ungrantedCount;

  public Origin(Peers peers, int jobSize) {
    this.peers = peers;
    this.parkAllowance = Limits.parkedBytes(jobSize);
    this.usages = new LinkUsage[jobSize];
  }

  public boolean hasBacklog() {
    return !backlogged.isEmpty();
  }

  /** Sends what flow control has let through since, and returns whether that was anything. */
  public boolean pump() {
    boolean moved = false;
    for (int i = backlogged.size() - 1; i >= 0; i--) {
      Pipeline pipeline = backlogged.get(i);
      moved |= pipeline.pump();
      if (pipeline.isDrained()) {
        pipeline.listed = false;
        backlogged.set(i, backlogged.getLast());
        backlogged.removeLast();
      }
    }
    return moved;
  }

  /** Takes in the direct transfers that have finished on a link, and says if there were any. */
  public boolean collect(int worldRank, DirectAccess link) {
    return DirectPath.collect(usage(worldRank), link);
  }

  /** Returns whether any lazy lock is outstanding. Needs no lock. */
  public boolean hasUngranted() {
    return ungrantedCount != 0;
  }

  /** Returns whether some other lazy lock than that of this access is outstanding. */
  public boolean hasUngrantedBeside(@Nullable Access access) {
    return ungrantedCount > (access != null && access.locker != 0 ? 1 : 0);
  }

  /** Returns a lazy lock that a thread has asked for and not yet got (L2). */
  public @Nullable Access ungranted(long thread, Predicate<Access> except) {
    for (int i = 0; i < ungranted.size(); i++) {
      Access access = ungranted.get(i);
      if (access.locker == thread && !except.test(access)) {
        return access;
      }
    }
    return null;
  }

  void lockRequested(Access access) {
    ungranted.add(access);
    ungrantedCount = ungranted.size();
  }

  void lockSettled(Access access) {
    ungranted.remove(access);
    ungrantedCount = ungranted.size();
  }

  LinkUsage usage(int worldRank) {
    LinkUsage usage = usages[worldRank];
    if (usage == null) {
      usage = new LinkUsage();
      usages[worldRank] = usage;
    }
    return usage;
  }

  void backlogged(Pipeline pipeline) {
    if (!pipeline.listed) {
      pipeline.listed = true;
      backlogged.add(pipeline);
    }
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
