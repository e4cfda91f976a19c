package dev.oriel.window;

import dev.oriel.shm.LocalProcess;
import dev.oriel.support.Platform;
import dev.oriel.wire.Fault;
import dev.oriel.wire.Peers;
import dev.oriel.wire.Team;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;

/**
 * The ranks of one window that may have mapped this rank's part, each with a slot in its lock word.
 *
 * <p>Such a rank cannot be cut off. When it fails, it keeps its locks until its process has exited;
 * if it is only stopped, those who wait for them are refused.
 */
final class LocalMembers {
  /** A killed process closes its links a moment before it has exited. */
  private static final long EXIT_GRACE_NANOS = 500_000_000;

  private static final long SOON_NANOS = 5_000_000;
  private static final long LATER_NANOS = 250_000_000;

  private record LocalMember(int member, LocalProcess process) {}

  private final Peers peers;
  private final Platform platform;

  /** In the order of their slots, which every one of them works out alike. */
  private final List<LocalMember> members = new ArrayList<>();

  private int failedButAlive;

  /** {@code processes} gives one without an id for a member that shares nothing with this rank. */
  LocalMembers(Peers peers, Platform platform, Team team, IntFunction<LocalProcess> processes) {
    this.peers = peers;
    this.platform = platform;
    for (int member = 0; member < team.size(); member++) {
      if (processes.apply(member).pid() != 0) {
        members.add(new LocalMember(member, processes.apply(member)));
      }
    }
    if (slotOf(team.rank()) < 0) {
      // Nobody maps the part of a rank that shares nothing.
      members.clear();
      members.add(new LocalMember(team.rank(), processes.apply(team.rank())));
    }
  }

  int slotOf(int member) {
    for (int slot = 0; slot < members.size(); slot++) {
      if (members.get(slot).member == member) {
        return slot;
      }
    }
    return -1;
  }

  int memberIn(int slot) {
    return members.get(slot).member;
  }

  void onFailed(int member, Fault fault, WindowState window) {
    int slot = slotOf(member);
    if (slot >= 0) {
      failedButAlive++;
      window.exposure.guard(true);
      check(slot, fault, window, platform.nanoTime());
    }
  }

  /** Looks at a failed rank's process, again and again until it has exited. */
  private boolean check(int slot, Fault fault, WindowState window, long since) {
    if (window.isReleased()) {
      return false;
    }
    boolean exited = window.memory.sharedMemory.hasExited(members.get(slot).process);
    window.exposure.checkWrites(slot, fault);
    if (exited) {
      window.exposure.reclaim(slot, fault);
      window.exposure.guard(--failedButAlive > 0);
      return true;
    }
    boolean stuck = platform.nanoTime() - since > EXIT_GRACE_NANOS;
    if (stuck) {
      window.exposure.refuseBehind(slot, fault);
    }
    peers.schedule(() -> check(slot, fault, window, since), stuck ? LATER_NANOS : SOON_NANOS);
    return stuck;
  }
}
