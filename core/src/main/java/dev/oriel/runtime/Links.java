package dev.oriel.runtime;

import dev.oriel.Transport;
import dev.oriel.bootstrap.Connector;
import dev.oriel.membership.FailureDetector;
import dev.oriel.shm.RingLink;
import dev.oriel.spi.DirectAccess;
import dev.oriel.spi.Link;
import dev.oriel.spi.Log;
import dev.oriel.wire.Control;
import dev.oriel.wire.Fault;
import dev.oriel.wire.Frame;
import dev.oriel.wire.Inbox;
import dev.oriel.wire.Outbox;
import dev.oriel.wire.Peers;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Moves bytes on all of one rank's links, for whichever thread holds the engine lock. */
final class Links implements Peers, Connector.Listener {
  /** A thread that waits for one peer looks at another on every so many polls. */
  private static final int POLLS_PER_DETOUR = 4;

  /** Enough for a request to this rank itself and its answer. */
  private static final int MAX_ROUNDS = 4;

  private static final int LAST_READS = 16;

  private final Engine engine;
  private final int self;
  private final @Nullable Peer[] peers;
  private final Loopback loopback = new Loopback();
  private final ArrayList<Peer> linked = new ArrayList<>();
  private final Map<Link, Peer> byLink = new HashMap<>();
  private final ArrayList<RingLink> rings = new ArrayList<>();
  private final ArrayList<Peer> busy = new ArrayList<>();

  private final ArrayDeque<Control.Failed> lost = new ArrayDeque<>();
  private int polls;
  private int nextDetour;
  private boolean closed;
  private boolean warned;

  /** Written under the lock. The agent reads it without, and a stale value costs it one tick. */
  private boolean streaming;

  Links(Engine engine, int self, int jobSize) {
    this.engine = engine;
    this.self = self;
    this.peers = new Peer[jobSize];
  }

  @Override
  public Outbox outbox(int worldRank) {
    return peer(worldRank).outbox;
  }

  @Override
  public @Nullable DirectAccess directAccess(int worldRank) {
    Peer peer = peers[worldRank];
    return peer == null ? null : peer.directAccess();
  }

  @Override
  public void warn(String message) {
    if (!warned) {
      warned = true;
      Log.warn(message);
    }
  }

  /** Returns a peer, and asks for its link if this is the first use. */
  Peer peer(int worldRank) {
    Peer peer = peers[worldRank];
    if (peer == null) {
      peer = create(worldRank);
      if (closed) {
        peer.close();
      } else if (worldRank == self) {
        var inbox = new Inbox(0);
        inbox.trust();
        peer.connect(Transport.AUTO, loopback, inbox);
      } else {
        engine.connector.want(worldRank);
        engine.wakeAgent();
      }
    }
    return peer;
  }

  /** Returns the peers whose links are open. */
  List<Peer> linked() {
    return linked;
  }

  @Override
  public void cutOff(int worldRank, String reason) {
    create(worldRank).silence();
    lost.add(new Control.Failed(worldRank, reason, false));
  }

  /** Takes the end of a link as its peer's failure, unless this rank has itself to blame. */
  void broke(int worldRank, String reason) {
    long pause = engine.detector.fatalPauseNanos(engine.platform.nanoTime());
    if (pause > 0 && !engine.membership.hasLeft(worldRank)) {
      expelled(
          worldRank,
          "it closed the link after this rank had been paused for %d ms"
              .formatted(pause / 1_000_000));
    } else {
      cutOff(worldRank, reason);
    }
  }

  /** Sends heartbeats where nothing else is on its way, and fails the ranks that are silent. */
  void checkPulses(boolean beats) {
    FailureDetector detector = engine.detector;
    for (Peer peer : List.copyOf(linked)) {
      if (beats && peer.outbox.pending() == 0) {
        peer.outbox.send(JobLifecycle.JOB, Control.Simple.HEARTBEAT);
      }
      // A stalled link is not being read, so its silence proves nothing.
      if (peer.heard || peer.isStalled() || (detector.hasExpired(peer.heardAt) && peer.read())) {
        peer.heard = false;
        peer.heardAt = detector.awakeNanos();
      } else if (detector.hasExpired(peer.heardAt)) {
        suspect(
            peer.rank,
            "rank %d heard nothing from it for %s s"
                .formatted(self, engine.settings.failureTimeout().toMillis() / 1000.0));
      }
    }
  }

  /** Declares a rank failed once the current event is handled, after reading its last frames. */
  void suspect(int worldRank, String reason) {
    lost.add(new Control.Failed(worldRank, reason, false));
  }

  void markBusy(Peer peer) {
    if (!peer.busy) {
      peer.busy = true;
      busy.add(peer);
    }
  }

  /** Returns whether something waits to be written or applied. */
  boolean hasWork() {
    return !busy.isEmpty() || !lost.isEmpty() || hasBacklog();
  }

  /** Returns whether some work waits for a thing that no link will signal. */
  boolean needsRetry() {
    return engine.target.hasBacklog()
        || busy.stream().anyMatch(peer -> peer.isStalled() || peer.rank == self);
  }

  /** Returns whether all that was sent has been handed to a link, or dropped with its peer. */
  boolean isFlushed() {
    return busy.stream().allMatch(peer -> peer.outbox.pending() == 0);
  }

  /** Returns whether some thread is in the middle of a large write, and no ring needs the agent. */
  boolean isStreaming() {
    return streaming;
  }

  private boolean hasBacklog() {
    return engine.origin.hasBacklog()
        || engine.target.hasBacklog()
        || engine.messenger.hasBacklog();
  }

  /** Sends every batch and whatever backlogs allow, and returns whether anything moved. */
  boolean flush() {

    boolean moved = false;
    for (int round = 0; round < MAX_ROUNDS && hasWork(); round++) {
      while (!lost.isEmpty()) {
        Control.Failed failed = lost.removeFirst();
        Peer peer = create(failed.rank());
        for (int reads = 0; reads < LAST_READS && peer.read(); ) {
          reads++;
        }
        engine.lifecycle.onFailed(failed.rank(), failed.reason());
        moved = true;
      }
      if (hasBacklog()) {
        moved |= engine.target.pump();
        moved |= engine.origin.pump();
        moved |= engine.messenger.pump();
      }
      boolean handled = false;
      int kept = 0;
      for (int i = 0; i < busy.size(); i++) {
        Peer peer = busy.get(i);
        streaming = peer.outbox.pending() >= Frame.MAX_LENGTH && rings.isEmpty();
        moved |= peer.outbox.write();
        streaming = false;
        boolean own = peer.rank == self;
        if (own || peer.isStalled()) {
          handled |= peer.read();
        }
        peer.busy = peer.outbox.pending() > 0 || peer.isStalled() || (own && loopback.hasData());
        if (peer.busy) {
          busy.set(kept++, peer);
        }
      }
      while (busy.size() > kept) {
        busy.removeLast();
      }
      moved |= handled;
      if (!handled && lost.isEmpty()) {
        break;
      }
    }
    if (moved) {
      engine.waits.changed();
    }
    return moved;
  }

  /** Reads from the awaited peer, now and then from another, and flushes. */
  boolean poll(@Nullable Peer awaited) {
    boolean moved = awaited != null && readForCaller(awaited);
    if ((awaited == null || ++polls % POLLS_PER_DETOUR == 0) && !linked.isEmpty()) {
      nextDetour = nextDetour + 1 < linked.size() ? nextDetour + 1 : 0;
      Peer other = linked.get(nextDetour);
      moved |= other != awaited && readForCaller(other);
    }
    return finishReading(moved);
  }

  private boolean readForCaller(Peer peer) {
    boolean read = peer.read();
    if (read) {
      engine.polledSockets.polled(peer);
    }
    return read;
  }

  /** Reads once from every peer, and flushes. */
  boolean pollAll() {
    boolean moved = false;
    for (int i = 0; i < linked.size(); i++) {
      moved |= linked.get(i).read();
    }
    return finishReading(moved);
  }

  /** Serves a link that its network reports ready, and returns whether anything moved. */
  boolean serve(Link link) {
    Peer peer = byLink.get(link);
    if (peer == null) {
      return false;
    } else if (peer.link() instanceof RingLink ring) {
      ring.answerBell();
    }
    return serve(peer);
  }

  /**
   * Serves the links in shared memory, which no network reports unless they have been told that the
   * agent sleeps. Returns whether any was ready.
   */
  boolean serveRings(boolean aboutToSleep) {
    boolean any = false;
    for (int i = rings.size() - 1; i >= 0; i = Math.min(i, rings.size()) - 1) {
      RingLink ring = rings.get(i);
      Peer peer = byLink.get(ring.socket());
      if (peer != null && (aboutToSleep ? !ring.prepareToSleep() : ring.isReady())) {
        any = true;
        serve(peer);
      }
    }
    return any;
  }

  boolean serve(Peer peer) {
    boolean moved = finishReading(peer.read());
    peer.watch();
    return moved;
  }

  private boolean finishReading(boolean read) {
    if (read) {
      engine.waits.changed();
    }
    boolean flushed = flush();
    return read || flushed;
  }

  /** Has the agent woken when the links that are full can take more. */
  void watchBusy() {
    for (int i = 0; i < busy.size(); i++) {
      busy.get(i).watch();
    }
  }

  void close(int worldRank) {
    Peer peer = create(worldRank);
    linked.remove(peer);
    Link link = peer.link();
    if (link instanceof RingLink ring) {
      rings.remove(ring);
      link = ring.socket();
    }
    byLink.remove(link);
    peer.close();
  }

  void closeAll() {
    closed = true;
    for (int rank = 0; rank < peers.length; rank++) {
      if (peers[rank] != null) {
        close(rank);
      }
    }
  }

  @Override
  public boolean isLinked(int rank) {
    Peer peer = peers[rank];
    return peer != null && peer.link() != null;
  }

  @Override
  public @Nullable Fault failure(int rank) {
    return engine.membership.failure(rank);
  }

  @Override
  public void linked(int rank, Transport transport, Link link, Inbox inbox) {
    if (closed || failure(rank) != null) {
      if (!closed) {
        // It was declared failed during the handshake, and would blame this rank for a bare close.
        var lastWord = new Outbox(engine.chunks, () -> {});
        lastWord.connect(link);
        engine.lifecycle.tellFailureNow(lastWord, rank);
        lastWord.close();
      }
      link.close();
      return;
    }
    Peer peer = create(rank);
    peer.connect(transport, link, inbox);
    linked.add(peer);
    if (link instanceof RingLink ring) {
      rings.add(ring);
    }
    byLink.put(link instanceof RingLink ring ? ring.socket() : link, peer);
    engine.lifecycle.onLinked(peer);
    engine.wakeAgent();
    // The handshake may have read ahead.
    markBusy(peer);
    peer.watch();
  }

  @Override
  public void unreachable(int rank, String reason) {
    if (!isLinked(rank)) {
      cutOff(rank, reason);
    }
  }

  @Override
  public void expelled(int byRank, String reason) {
    engine.lifecycle.onExpelled(byRank, reason);
  }

  private Peer create(int worldRank) {
    Peer peer = peers[worldRank];
    if (peer == null) {
      peer = new Peer(engine, this, worldRank);
      peers[worldRank] = peer;
    }
    return peer;
  }
}
