package dev.oriel.window;

import dev.oriel.Info;
import dev.oriel.RmaException;
import dev.oriel.WindowFlavor;
import dev.oriel.comm.Channel;
import dev.oriel.comm.CollectiveSequence;
import dev.oriel.membership.ExitBarrier;
import dev.oriel.progress.Contexts;
import dev.oriel.progress.Engine;
import dev.oriel.progress.Links;
import dev.oriel.progress.TimeLimit;
import dev.oriel.support.Platform;
import dev.oriel.target.Exposure;
import dev.oriel.target.Keys;
import dev.oriel.wire.Condition;
import dev.oriel.wire.Control.Simple;
import dev.oriel.wire.Fault;
import dev.oriel.wire.Team;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntToLongFunction;
import java.util.function.IntUnaryOperator;

/**
 * One window at a member of its team: its origin half, its own part, and its life. It <em>ends</em>
 * when the program frees or closes it, and is <em>released</em> when every rank has.
 */
public final class WindowState {
  /** What all ranks know about each other's parts. */
  public record Shape(WindowFlavor flavor, IntToLongFunction sizes, IntUnaryOperator units) {}

  public final WindowOrigin origin;
  public final Channel channel;
  public final Team team;
  public final CollectiveSequence sequence;
  public final Exposure exposure;
  public final Shape shape;
  public final WindowMemory memory;
  final ExitBarrier exitBarrier;

  public volatile String name = "";

  private final Engine engine;
  private final Links links;
  private final Contexts contexts;
  private volatile Info hints = Info.EMPTY;
  private final List<Runnable> releaseActions = new ArrayList<>(0);
  private boolean released;

  WindowState(
      Engine engine,
      Links links,
      Contexts contexts,
      WindowOrigin origin,
      Channel channel,
      CollectiveSequence sequence,
      Exposure exposure,
      Shape shape,
      WindowMemory memory) {
    this.engine = engine;
    this.links = links;
    this.contexts = contexts;
    this.origin = origin;
    this.channel = channel;
    this.sequence = sequence;
    this.exposure = exposure;
    this.shape = shape;
    this.memory = memory;
    team = channel.team;
    exitBarrier = new ExitBarrier(links, team, this::release);
    exposure.keys().onArenaClosing(this::onArenaClosing);
  }

  public long byteSize(int rank) {
    return shape.sizes().applyAsLong(rank);
  }

  public int unit(int rank) {
    return shape.units().applyAsInt(rank);
  }

  /** Describes this window to a handle of this rank's. */
  public HandleState.Subject asSubject(String description) {
    origin.checkLocksAllowed();
    return new HandleState.Subject(
        name,
        description,
        Info.EMPTY,
        false,
        origin.size,
        shape,
        origin.self,
        origin.localRanks,
        origin.accesses::destination,
        origin.failures);
  }

  /** Has an action run under the engine lock when the window is released. */
  public void onRelease(Runnable action) {
    releaseActions.add(action);
  }

  public Info hints() {
    return hints;
  }

  public void setHints(Info newHints) {
    hints = newHints;
    origin.setNoLocks(Hints.isSet(newHints, Hints.NO_LOCKS));
    if (Hints.isSet(newHints, Hints.NO_POISON)) {
      exposure.ignorePoison();
    }
  }

  /** Ends the window, and waits until every rank has. */
  public void free() {
    end();
    try {
      origin.timeLimit.await(
          Condition.ANYBODY, () -> released, () -> exitBarrier.missing() + " to free or close it");
    } finally {
      withdrawUserMemory();
    }
  }

  /** Ends the window, and waits for no rank's call. */
  public void close() {
    if (origin.isUserMemory()) {
      // No frame may reach it once the others have heard of the end.
      exposure.withdraw();
    }
    end();
    withdrawUserMemory();
  }

  /** Refuses all further calls, and enters the barrier after which the memory is released. */
  private void end() {
    origin.end();
    channel.fail(WindowOrigin.ENDED);
    if (!engine.isStopped()) {
      links.linked().forEach(peer -> tellIfEnded(peer.id));
      exitBarrier.enter();
    }
    engine.changed();
    links.flush();
  }

  /** Detaches a region, and waits until no adapter can reach it. */
  public void detach(MemorySegment region) {
    exposure.detach(region);
    awaitKeys();
  }

  private void withdrawUserMemory() {
    if (origin.isUserMemory()) {
      exposure.withdraw();
      awaitKeys();
    }
  }

  /** Runs on the thread that closes the arena of registered memory, before that is freed. */
  private void onArenaClosing() {
    if (engine.isHeld()) {
      // The memory is another window's, which is being released in the middle of an event.
      exposure.keys().recallClosed();
      exposure.keys().destroyRecalled();
      return;
    }
    engine.locked(
        () -> {
          exposure.keys().recallClosed();
          awaitKeys();
        });
  }

  /**
   * Waits until no adapter can reach what has been recalled, which needs only the others' agents.
   */
  private void awaitKeys() {
    Keys keys = exposure.keys();
    try {
      if (!keys.areBack()) {
        TimeLimit.despiteInterrupts(
            () -> origin.timeLimit.awaitFor(_ -> keys.areBack(), 0, Platform.FOREVER));
      }
    } catch (RmaException _) {
      // The rank has stopped, so its links are closed.
      keys.destroyRecalled();
    }
  }

  void tellIfEnded(int peer) {
    if (origin.hasEnded()) {
      team.group().rankOf(peer).ifPresent(member -> team.send(links, member, Simple.ENDED));
    }
  }

  /** Fails every call. The memory stays until the window is released. */
  void stop(Fault fault) {
    origin.stop(fault);
    channel.fail(fault);
    engine.changed();
  }

  /** Lets go of all memory, since the program may keep the window. */
  public void release() {
    if (!released) {
      released = true;
      stop(WindowOrigin.ENDED);
      releaseActions.forEach(Runnable::run);
      exposure.end();
      channel.close();
      contexts.remove(team.ownContext());
      memory.release();
      origin.accesses.clear();
    }
  }
}
