package dev.oriel.progress;

import static java.util.Objects.requireNonNull;

import dev.oriel.Transport;
import dev.oriel.jit.Outlined;
import dev.oriel.membership.Membership;
import dev.oriel.spi.DirectAccess;
import dev.oriel.spi.Link;
import dev.oriel.spi.LinkSelector;
import dev.oriel.spi.Log;
import dev.oriel.wire.Chunks;
import dev.oriel.wire.Condition;
import dev.oriel.wire.Inbox;
import dev.oriel.wire.Loopback;
import dev.oriel.wire.Outbox;
import dev.oriel.wire.PeerIds;
import dev.oriel.wire.PeerTable;
import dev.oriel.wire.Peers;
import dev.oriel.wire.Task;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/** Moves bytes on all of one rank's links, for whichever thread holds the engine lock. */
public final class Links implements Peers {
  /** A thread that waits for one peer looks at another on every so many polls. */
  private static final int POLLS_PER_DETOUR = 4;

  /** Enough for a request to this rank itself and its answer. */
  private static final int MAX_ROUNDS = 4;

  private static final int LAST_READS = 16;

  private record Ending(int peer, Runnable then) {}

  private final Engine engine;
  private final Chunks chunks;
  private final Tasks tasks;
  private final AgentHints agent;
  private final Membership membership;

  private final PeerTable<Peer> peers = new PeerTable<>();
  private final Loopback loopback = new Loopback();
  private final PolledSockets polledSockets = new PolledSockets();
  private final ArrayList<Peer> linked = new ArrayList<>();

  /** Those that waiting callers read: the ranks, and the outsiders that are at work. */
  private final ArrayList<Peer> polled = new ArrayList<>();

  private final Map<Link, Peer> byCarrier = new HashMap<>();

  /** Those whose links are built on another. */
  private final ArrayList<Peer> layered = new ArrayList<>();

  private final ArrayList<Peer> busy = new ArrayList<>();
  private final ArrayDeque<Ending> lost = new ArrayDeque<>();
  private Dispatcher dispatcher;
  private PeerListener listener;
  private IntConsumer dialer;

  /** Those that a waiting thread has found ready, and reads at its next poll. */
  private final ArrayList<Peer> selected = new ArrayList<>();

  /** Among many, the peer that has just had an answer is the likeliest to ask again. */
  private @Nullable Peer lastWritten;

  private int lastOutsider = Condition.ANYBODY;
  private int polls;
  private int nextDetour;
  private boolean closed;
  private boolean warned;

  @SuppressWarnings("NullAway.Init") // The three that need the links in turn are set by open.
  public Links(Engine engine, Chunks chunks, Tasks tasks, AgentHints agent, Membership membership) {
    this.engine = engine;

    this.chunks = chunks;
    this.tasks = tasks;
    this.agent = agent;
    this.membership = membership;
  }

  /** Says who takes the frames, who learns of the links' fate, and who opens one to a rank. */
  public void open(Dispatcher dispatcher, PeerListener listener, IntConsumer dialer) {
    this.dispatcher = dispatcher;
    this.listener = listener;
    this.dialer = dialer;
  }

  @Override
  public void schedule(Task task) {
    assert engine.isHeld();
    tasks.add(task);
  }

  @Override
  public void schedule(Task task, long delayNanos) {
    assert engine.isHeld();
    tasks.add(task, delayNanos);
  }

  @Override
  public Outbox outbox(int worldRank) {
    return peer(worldRank).outbox;
  }

  @Override
  public @Nullable DirectAccess directAccess(int worldRank) {
    Peer peer = peers.get(worldRank);
    return peer == null ? null : peer.directAccess();
  }

  @Override
  public boolean mayBeDirect(int worldRank) {
    return isLinked(worldRank)
        ? directAccess(worldRank) != null
        : worldRank != membership.self() && agent.hasDirectNetwork();
  }

  @Override
  public void warn(String message) {
    if (!warned) {
      warned = true;
      Log.warn(message);
    }
  }

  /** Returns a peer, and asks for its link if this is the first use. */
  public Peer peer(int worldRank) {
    assert engine.isHeld();
    Peer peer = peers.get(worldRank);
    if (peer == null) {
      peer = create(worldRank);
      if (closed || peer.closed) {
        peer.close();
      } else if (worldRank == membership.self()) {
        var inbox = new Inbox(0);
        inbox.trust();
        peer.connect(Transport.AUTO, loopback, inbox);
      } else {
        dialer.accept(worldRank);
        agent.wake();
      }
    }
    return peer;
  }

  /** Adds a peer that is no rank of this job, and returns its id. */
  public int add(Outsider outsider) {
    do {
      lastOutsider = (lastOutsider == Integer.MIN_VALUE ? Condition.ANYBODY : lastOutsider) - 1;
    } while (peers.get(lastOutsider) != null);
    peers.add(lastOutsider, new Peer(lastOutsider, this, dispatcher, chunks)).handTo(outsider);
    return lastOutsider;
  }

  /**
   * Says whether waiting callers read an outsider's link. Thousands of idle ones would slow them.
   */
  public void setPolled(int outsider, boolean wanted) {
    Peer peer = create(outsider);
    peer.idle = !wanted;
    polled.remove(peer);
    if (wanted && !peer.closed) {
      polled.add(peer);
    }
  }

  /** Returns the ranks whose links are open. */
  public List<Peer> linked() {
    return linked;
  }

  @Override
  public void cutOff(int worldRank, String reason) {
    create(worldRank).silence();
    afterLastFrames(worldRank, () -> ended(worldRank, worldRank, reason));
  }

  @Override
  public void resign(int worldRank, String reason) {
    create(worldRank).silence();
    afterLastFrames(worldRank, () -> ended(worldRank, membership.self(), reason));
  }

  /** Whatever goes wrong with an outsider costs only its link. */
  private void ended(int id, int culprit, String reason) {
    Outsider outsider = create(id).outsider;
    if (outsider != null) {
      close(id);
      outsider.onLinkEnded(reason);
    } else if (!PeerIds.isOutsider(id)) {
      listener.onLinkEnded(culprit, reason);
    }
  }

  /** Runs an action once the current event is handled, and what a peer has sent so far. */
  public void afterLastFrames(int worldRank, Runnable action) {
    lost.add(new Ending(worldRank, action));
  }

  /** Closes a link for good, and has the peer's address probed. */
  public void sever(int worldRank) {
    close(worldRank);
    dialer.accept(worldRank);
    agent.wake();
  }

  void markBusy(Peer peer) {
    if (!peer.busy) {
      peer.busy = true;
      busy.add(peer);
    }
  }

  /** Returns whether something waits to be written or applied. */
  boolean hasWork() {
    return !busy.isEmpty() || !lost.isEmpty() || tasks.anyReady();
  }

  /** Returns whether some work waits for a thing that no link will signal. */
  boolean needsRetry() {
    return busy.stream().anyMatch(peer -> peer.isStalled() || peer.id == membership.self());
  }

  /** Returns whether all that was sent has been handed to a link, or dropped with its peer. */
  public boolean isFlushed() {
    return busy.stream().allMatch(peer -> peer.outbox.pending() == 0);
  }

  /** Sends every batch and whatever backlogs allow, and returns whether anything moved. */
  public boolean flush() {
    assert engine.isHeld();
    return hasWork() && work();
  }

  private boolean work() {
    boolean moved = false;
    for (int round = 0; round < MAX_ROUNDS && hasWork(); round++) {
      while (!lost.isEmpty()) {
        Ending ending = lost.removeFirst();
        Peer peer = create(ending.peer);
        for (int reads = 0; reads < LAST_READS && peer.read(); ) {
          reads++;
        }
        ending.then.run();
        moved = true;
      }
      moved |= tasks.anyReady() && tasks.runReady();

      boolean handled = false;
      int kept = 0;
      for (int i = 0; i < busy.size(); i++) {
        Peer peer = busy.get(i);
        if (peer.outbox.write()) {
          moved = true;
          lastWritten = peer;
        }
        boolean own = peer.id == membership.self();
        if (own || peer.isStalled()) {
          handled |= peer.read();
        }
        peer.busy = peer.outbox.pending() > 0 || peer.isStalled() || (own && loopback.hasData());
        if (peer.idle && peer.outbox.pending() > 0) {
          // Clients that do not read must not cost each flush a write. The network will report it.
          peer.busy = false;
          peer.watch();
        } else if (peer.busy) {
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
      engine.changed();
    }
    return moved;
  }

  /** Reads from the awaited peer, now and then from others, and flushes. */
  @Outlined
  boolean poll(@Nullable Peer awaited) {
    boolean moved = awaited != null && readForCaller(awaited);
    while (!selected.isEmpty()) {
      Peer peer = selected.removeLast();
      moved |= peer != awaited && readForCaller(peer);
      peer.watch();
    }
    polls++;
    boolean anybody = awaited == null || awaited.id == membership.self();
    if (anybody || polls % POLLS_PER_DETOUR == POLLS_PER_DETOUR / 2) {
      Peer likely = lastWritten;
      moved |= likely != null && likely != awaited && !likely.idle && readForCaller(likely);
    }
    if ((anybody || polls % POLLS_PER_DETOUR == 0) && !polled.isEmpty()) {
      nextDetour = nextDetour + 1 < polled.size() ? nextDetour + 1 : 0;
      Peer other = polled.get(nextDetour);
      moved |= other != awaited && readForCaller(other);
    }
    return finishReading(moved);
  }

  private boolean readForCaller(Peer peer) {
    boolean read = peer.read();
    if (read) {
      polledSockets.polled(peer, agent.aside);
    }
    return read;
  }

  /** Reads once from every peer, and flushes. */
  boolean pollAll() {
    boolean moved = false;
    for (int i = 0; i < polled.size(); i++) {
      moved |= polled.get(i).read();
    }
    return finishReading(moved);
  }

  /** Serves a link that its network reports ready, and returns whether anything moved. */
  public boolean serve(Link carrier) {
    Peer peer = byCarrier.get(carrier);
    if (peer != null) {
      requireNonNull(peer.link()).onCarrierReady();
      // This may have taken the one signal for which a caller sleeps on the links.
      engine.changed();
    }
    return peer != null && serve(peer);
  }

  /** Serves the links that are ready unknown to their networks, and returns whether any was. */
  boolean serveLayered(boolean aboutToSleep) {
    boolean any = false;
    for (int i = layered.size() - 1; i >= 0; i = Math.min(i, layered.size()) - 1) {
      Peer peer = layered.get(i);
      if (requireNonNull(peer.link()).isReady(aboutToSleep)) {
        any = true;
        serve(peer);
      }
    }
    return any;
  }

  /** Asks the links that are built on others, for a thread that is about to sleep on those. */
  @Outlined
  boolean anyLayeredIsReady() {
    for (int i = 0; i < layered.size(); i++) {
      if (requireNonNull(layered.get(i).link()).isReady(true)) {
        selected.add(layered.get(i));
      }
    }
    return !selected.isEmpty();
  }

  void addTo(LinkSelector selector) throws IOException {
    for (int i = 0; i < polled.size(); i++) {
      selector.add(requireNonNull(polled.get(i).link()).carrier());
    }
  }

  void onSelected(Link carrier) {
    Peer peer = byCarrier.get(carrier);
    if (peer != null) {
      requireNonNull(peer.link()).onCarrierReady();
      selected.add(peer);
      // The peer signals once, and this thread has taken the signal that the agent sleeps for.
      if (agent.dozing && !carrier.equals(peer.link())) {
        agent.wake();
      }
    }
  }

  void servePolledSockets() {
    polledSockets.serve(agent.aside, this::serve);
  }

  private boolean serve(Peer peer) {
    if (peer.outbox.pending() > 0) {
      markBusy(peer);
    }
    boolean moved = finishReading(peer.read());
    peer.watch();
    return moved;
  }

  private boolean finishReading(boolean read) {
    if (read) {
      engine.changed();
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

  public void close(int worldRank) {
    Peer peer = create(worldRank);
    linked.remove(peer);
    polled.remove(peer);
    if (peer.outsider != null) {
      peers.remove(worldRank);
    }
    layered.remove(peer);
    Link link = peer.link();
    if (link != null) {
      byCarrier.remove(link.carrier());
    }

    peer.close();
  }

  public void closeAll() {
    closed = true;
    peers.values().forEach(peer -> close(peer.id));
    tasks.clear();
  }

  public boolean isLinked(int rank) {
    Peer peer = peers.get(rank);
    return peer != null && peer.link() != null;
  }

  /** Takes over a link whose handshake is done, unless its peer was given up meanwhile. */
  public void linked(int rank, Transport transport, Link link, Inbox inbox) {
    if (closed || create(rank).closed) {
      link.close();
      if (!PeerIds.isOutsider(rank)) {
        dialer.accept(rank);
      }
      return;
    }

    Peer peer = create(rank);
    peer.connect(transport, link, inbox);

    if (!link.carrier().equals(link)) {
      layered.add(peer);
    }
    byCarrier.put(link.carrier(), peer);
    if (peer.outsider == null) {
      linked.add(peer);
      polled.add(peer);
      listener.onLinkOpened(rank);
    }
    agent.wake();

    // The handshake may have read ahead.
    markBusy(peer);
    peer.watch();
  }

  private Peer create(int id) {
    Peer peer = peers.get(id);
    if (peer != null) {
      return peer;
    }
    peer = new Peer(id, this, dispatcher, chunks);
    if (PeerIds.isOutsider(id)) {
      // It has gone, and is not remembered.
      peer.close();
      return peer;
    }
    return peers.add(id, peer);
  }
}
