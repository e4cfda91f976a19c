package dev.oriel.runtime;

import dev.oriel.Group;
import dev.oriel.Transport;
import dev.oriel.WindowFlavor;
import dev.oriel.config.Rendezvous;
import dev.oriel.config.Settings;
import dev.oriel.shm.LocalProcess;
import dev.oriel.shm.SharedMemory;
import dev.oriel.support.Platform;
import dev.oriel.window.WindowMemory;
import dev.oriel.window.WindowState;
import dev.oriel.wire.Fault;
import dev.oriel.wire.Inbox;
import dev.oriel.wire.Team;
import java.lang.foreign.MemorySegment;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** One real rank of three, with no thread. The test plays the other two, and the clock. */
final class LoneRank {
  static final int SIZE = 3;
  static final String SECRET = "open sesame";
  static final String JOB = "lone";

  /** The time, and what each reading of it adds. */
  long nanos;

  long nanosPerReading;

  private final Platform platform =
      new Platform() {
        @Override
        public long nanoTime() {
          return nanos += nanosPerReading;
        }

        @Override
        public void halt(int status, String reason) {}
      };

  final Node node;

  private final Settings settings;

  LoneRank(int rank) {
    this(rank, Map.of());
  }

  LoneRank(int rank, Map<String, String> more) {
    var variables = new HashMap<>(more);
    variables.putAll(
        Map.of(
            "ORIEL_RANK",
            Integer.toString(rank),
            "ORIEL_SIZE",
            Integer.toString(SIZE),
            "ORIEL_SECRET",
            SECRET,
            "ORIEL_JOB",
            JOB,
            "ORIEL_TRANSPORT",
            "tcp"));
    settings = Settings.of(variables, Rendezvous.inMemory());
    node = new Node(settings, platform, new SharedMemory(), List.of());
    // The test stands in for the agent.
    node.engine.lock();
  }

  /** Returns the link to a rank, as if its handshake were over. */
  ScriptedLink link(int rank) {
    var link = new ScriptedLink();
    var inbox = new Inbox(0);
    inbox.trust();
    node.links.linked(rank, Transport.TCP, link, inbox);
    return link;
  }

  /** Makes a window at rank 0, which is dynamic if it has no memory. */
  WindowState window(MemorySegment data) {
    return window(data, Group.of(0, 1, 2));
  }

  WindowState window(MemorySegment data, Group members) {
    int context = node.contexts.newId();
    var team = new Team(members, 0, _ -> context);
    var memory = new WindowMemory(settings, platform, node.localPeers, team);
    memory.adopt(data);
    var flavor = data.byteSize() == 0 ? WindowFlavor.DYNAMIC : WindowFlavor.CREATE;
    var shape = new WindowState.Shape(flavor, _ -> data.byteSize(), _ -> 1);
    return node.windows.assemble(team, shape, memory, _ -> new LocalProcess(0, 0));
  }

  /** Handles all that the link has been fed. */
  void serve(ScriptedLink link) {
    boolean moved = true;
    while (moved) {
      moved = node.handshaker.serve(link) ? link.hasInput() : node.links.serve(link);
    }
    node.links.flush();
  }

  /** Returns why a rank has been cut off, or null. */
  String failure(int rank) {
    Fault fault = node.membership.failure(rank);
    return fault == null ? node.rankFailures.contacts.severance(rank) : fault.reason();
  }
}
