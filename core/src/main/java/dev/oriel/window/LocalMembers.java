package dev.oriel.window;

import dev.oriel.shm.LocalProcess;
import dev.oriel.wire.Team;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;

/**
 * The ranks of one window that may have mapped this rank's part, each with a slot in its lock word.
 * Such a rank cannot be cut off, and so fails only once it has exited or has let go of the part.
 */
final class LocalMembers {
  private record LocalMember(int member, LocalProcess process) {}

  /** In the order of their slots, which every one of them works out alike. */
  private final List<LocalMember> members = new ArrayList<>();

  /** {@code processes} gives one without an id for a member that shares nothing with this rank. */
  LocalMembers(Team team, IntFunction<LocalProcess> processes) {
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

  boolean mayStore(int member, WindowMemory memory) {
    int slot = slotOf(member);
    if (slot < 0 || !memory.own().isShared()) {
      return false;
    }
    LocalProcess process = members.get(slot).process;
    // The JVMs of two containers can have one id and one start time. Unlike two ranks of one JVM,
    // they map nothing of each other's.
    boolean twin = process.equals(memory.sharedMemory.self()) && memory.part(member) == null;
    return !twin && !memory.sharedMemory.hasExited(process);
  }
}
