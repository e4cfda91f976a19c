package dev.oriel.window;

import dev.oriel.Info;
import dev.oriel.epoch.Access;
import dev.oriel.epoch.Accesses;
import dev.oriel.epoch.LazyLocks;
import dev.oriel.epoch.TargetBounds.Destination;
import dev.oriel.membership.Membership;
import dev.oriel.origin.Origin;
import dev.oriel.progress.ContextHandler;
import dev.oriel.progress.Contexts;
import dev.oriel.progress.Engine;
import dev.oriel.progress.Links;
import dev.oriel.progress.TimeLimit;
import dev.oriel.progress.Waiter;
import dev.oriel.wire.Control;
import dev.oriel.wire.Control.Simple;
import dev.oriel.wire.Fault;
import dev.oriel.wire.Frame;
import dev.oriel.wire.PeerTable;
import dev.oriel.wire.ProtocolViolation;
import java.lang.foreign.MemorySegment;
import java.util.function.Function;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** One handle: an origin half with no part and no team, and the answers that come for it. */
public final class HandleState implements ContextHandler {
  /**
   * The window that a handle is for.
   *
   * @param self this process's own part, or -1
   * @param localRanks the parts that this process maps
   * @param parts gives the way to a part, under its owner's id for the window
   * @param failures says why an access that has just been made is of no use, if it is not
   */
  @SuppressWarnings("ArrayRecordComponent") // Nothing changes it, or compares subjects.
  public record Subject(
      String name,
      String description,
      Info info,
      boolean readOnly,
      int size,
      WindowState.Shape shape,
      int self,
      int[] localRanks,
      IntFunction<Destination> parts,
      Function<Access, @Nullable Fault> failures) {}

  /** Builds handles, for a caller that holds the engine lock. */
  public record Assembler(
      Engine engine,
      Waiter waiter,
      Links links,
      Contexts contexts,
      Origin origin,
      LazyLocks lazyLocks,
      int worldRank) {

    public HandleState assemble(Subject subject) {
      var state = new HandleState(this, subject, contexts.newHandleId());
      contexts.add(state.context, state);
      return state;
    }
  }

  public final WindowOrigin origin;
  public final Subject subject;

  private final Assembler rank;
  private final int context;

  /** The part of each peer that has been told of this handle. */
  private final PeerTable<Integer> attached = new PeerTable<>();

  private HandleState(Assembler rank, Subject subject, int context) {
    this.rank = rank;
    this.subject = subject;
    this.context = context;
    origin =
        new WindowOrigin(
            rank.engine,
            subject.failures,
            new Accesses(rank.origin, rank.lazyLocks, subject.size, this::attach),
            new TimeLimit(rank.engine, rank.waiter, rank.lazyLocks, rank.worldRank, null),
            subject.shape.flavor(),
            subject.self,
            subject.localRanks);
    origin.epochs.forbidQuickLocks();
  }

  private Destination attach(int part) {
    Destination to = subject.parts.apply(part);
    int guest = Frame.GUEST + context;
    if (origin.isLive() && to.worldRank() != Membership.NOBODY) {
      rank.links
          .outbox(to.worldRank())
          .send(guest, new Control.Attach(to.context(), subject.readOnly));
      attached.add(to.worldRank(), part);
    }
    return new Destination(
        to.worldRank(), guest, to.size(), to.unit(), to.part(), to.slot(), to.doorbells());
  }

  /** Refuses all further calls, and has the targets forget this handle. Its epochs have ended. */
  public void end() {
    origin.end();
    origin.accesses.forEach(
        access -> {
          if (!access.completion().isDead()) {
            access.pipeline().sendAtOnce(Simple.ENDED);
          }
        });
    origin.stop(WindowOrigin.ENDED);

    rank.contexts.remove(context);
    rank.engine.changed();
    rank.links.flush();
  }

  @Override
  public boolean onFrame(int peer, long head, long offset, MemorySegment body, long at) {
    if (Frame.kind(head) != Frame.REPLY) {
      throw new ProtocolViolation("it sent an operation to a handle");
    }
    access(peer).completion().onReply(Frame.length(head), body, at);
    return true;
  }

  @Override
  public @Nullable MemorySegment landing(int peer, long head, long offset) {
    return Frame.kind(head) == Frame.REPLY
        ? access(peer).completion().landing(Frame.length(head))
        : null;
  }

  @Override
  public void landed(int peer, long head, int bytes) {
    access(peer).completion().landed(bytes);
  }

  @Override
  public boolean onControl(int peer, Control control, long head, MemorySegment body, long at) {
    Access access = access(peer);
    switch (control) {
      case Simple.GRANT, Simple.ACK, Simple.CHANGED ->
          access.completion().onSimple((Simple) control);
      case Control.Refused refused -> access.completion().onRefused(refused);
      case Control.Report(String text) -> access.onReport(text);
      case Control.Evicted(Fault fault) -> access.fail(fault);
      default -> throw new ProtocolViolation("it sent " + control + " to a handle");
    }
    return true;
  }

  @Override
  public void onPeerFailed(int peer, Fault fault) {
    Integer part = attached.get(peer);
    if (part != null) {
      origin.onFailed(part, fault);
    }
  }

  @Override
  public void onStopped(Fault fault) {
    origin.stop(fault);
  }

  private Access access(int peer) {
    Integer part = attached.get(peer);
    if (part == null) {
      throw new ProtocolViolation("it answered a handle that has not spoken to it");
    }
    return origin.accessLocked(part);
  }
}
