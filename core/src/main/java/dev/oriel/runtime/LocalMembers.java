package dev.oriel.runtime;

import dev.oriel.shm.LocalProcess;
import dev.oriel.target.Exposure;
import dev.oriel.wire.Fault;
import dev.oriel.wire.Team;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;

/**
 * The ranks of one window that may have mapped this rank's part, each with a slot in its lock word.
 *
 * <p>Such a rank cannot be cut off. When it fails, it keeps its locks until its process has exited;
 * if it is only stopped, those who wait for them are refused. The caller holds the engine lock.
 */
final class LocalMembers {
  /** A killed process closes its links a moment before it has exited. */
  private static final long EXIT_GRACE_NANOS = 500_000_000;

  private record LocalMember(int member, LocalProcess process) {}

  private record Failed(int slot, Fault fault, long since) {}

  private final Engine engine;
  private final Team team;

  /** In the order of their slots, which every one of them works out alike. */
  private final List<LocalMember> localMembers = new ArrayList<>();

  private final List<Failed> failed = new ArrayList<>();

  LocalMembers(Engine engine, Team team, IntFunction<LocalProcess> processes) {
    this.engine = engine;
    this.team = team;
    for (int member = 0; member < team.size(); member++) {
      LocalProcess process = processes.apply(member);
      if (process.pid() != 0 && engine.localPeers.isOnThisHost(team.worldRank(member))) {
        localMembers.add(new LocalMember(member, process));
      }
    }
    if (slotOf(team.rank()) < 0) {
      // Nobody maps the part of a rank that shares nothing.
      localMembers.clear();
      localMembers.add(new LocalMember(team.rank(), processes.apply(team.rank())));
    }
  }

  int slotOf(int member) {
    for (int slot = 0; slot < localMembers.size(); slot++) {
      if (localMembers.get(slot).member == member) {
        return slot;
      }
    }
    return -1;
  }

  int memberIn(int slot) {
    return localMembers.get(slot).member;
  }

  void onFailed(int member, Fault fault, Exposure exposure) {
    int slot = slotOf(member);
    if (slot >= 0) {
      failed.add(new Failed(slot, fault, engine.platform.nanoTime()));
      exposure.guard(true);
      check(exposure);
    }
  }

  /** Looks at the failed ranks' processes, and returns whether to look again soon. */
  boolean check(Exposure exposure) {
    boolean undecided = false;
    for (Failed one : List.copyOf(failed)) {
      LocalMember local = localMembers.get(one.slot);
      int worldRank = team.worldRank(local.member);
      boolean exited = local.process.hasExited();
      exposure.checkWrites(one.slot, one.fault);
      if (exited) {
        failed.remove(one);
        exposure.reclaim(one.slot, worldRank, one.fault);
        exposure.guard(!failed.isEmpty());
      } else if (engine.platform.nanoTime() - one.since > EXIT_GRACE_NANOS) {
        exposure.refuseBehind(one.slot, worldRank, one.fault);
      } else {
        undecided = true;
      }
    }
    return undecided;
  }
}
