package dev.oriel.window;

import dev.oriel.WindowFlavor;
import dev.oriel.comm.Channel;
import dev.oriel.comm.CollectiveSequence;
import dev.oriel.epoch.Accesses;
import dev.oriel.epoch.LazyLocks;
import dev.oriel.epoch.TargetBounds;
import dev.oriel.membership.Membership;
import dev.oriel.memory.Doorbells;
import dev.oriel.origin.Origin;
import dev.oriel.progress.Contexts;
import dev.oriel.progress.Engine;
import dev.oriel.progress.Links;
import dev.oriel.shm.LocalProcess;
import dev.oriel.target.Exposure;
import dev.oriel.target.Target;
import dev.oriel.wire.Fault;
import dev.oriel.wire.Team;
import java.util.function.IntFunction;

/** Builds the state of a window whose memory is ready, and lets its frames in. */
public record WindowAssembler(
    Engine engine,
    Links links,
    Contexts contexts,
    Channel.Opener channels,
    Membership membership,
    Origin origin,
    LazyLocks lazyLocks,
    Target target) {

  public WindowState assemble(
      Team team,
      WindowState.Shape shape,
      WindowMemory memory,
      IntFunction<LocalProcess> processes) {
    engine.checkRunning();
    var locals = new LocalMembers(team, processes);
    Channel channel = channels.open(team, memory.own().waiterCount());
    var accesses =
        new Accesses(
            origin, lazyLocks, team.size(), rank -> destination(team, shape, memory, locals, rank));
    var half =
        new WindowOrigin(
            engine,
            access -> membership.failure(access.worldRank()),
            accesses,
            channel.timeLimit,
            shape.flavor(),
            team.rank(),
            memory.localRanks());
    var exposure =
        new Exposure(
            target,
            team,
            memory.own(),
            shape.flavor(),
            slot -> team.worldRank(locals.memberIn(slot)));
    var window =
        new WindowState(
            engine,
            links,
            contexts,
            half,
            channel,
            new CollectiveSequence(engine, channel, half::accessLocked),
            exposure,
            shape,
            memory);
    for (int rank : half.localRanks) {
      Doorbells.announce(memory.cell(rank, locals.slotOf(team.rank())));
    }
    var frames = new WindowFrames(window, locals);
    contexts.add(team.ownContext(), frames);
    for (int member = 0; member < team.size(); member++) {
      Fault failure = membership.failure(team.worldRank(member));
      if (failure != null) {
        frames.onPeerFailed(team.worldRank(member), failure);
      }
    }
    return window;
  }

  private static TargetBounds.Destination destination(
      Team team, WindowState.Shape shape, WindowMemory memory, LocalMembers locals, int rank) {
    // Attached memory is reached by message even from its owner, so that one table guards it.
    boolean dynamic = shape.flavor() == WindowFlavor.DYNAMIC;
    int slot = locals.slotOf(team.rank());
    return new TargetBounds.Destination(
        team.worldRank(rank),
        team.context(rank),
        dynamic ? TargetBounds.DYNAMIC : shape.sizes().applyAsLong(rank),
        shape.units().applyAsInt(rank),
        dynamic ? null : memory.part(rank),
        slot,
        new Doorbells(memory.cell(rank, slot), memory.own().cell(locals.slotOf(rank))));
  }
}
