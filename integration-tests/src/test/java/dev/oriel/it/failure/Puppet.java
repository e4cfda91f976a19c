package dev.oriel.it.failure;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;

import dev.oriel.Cluster;
import dev.oriel.Communicator;
import dev.oriel.Epoch;
import dev.oriel.LockType;
import dev.oriel.RmaException;
import dev.oriel.Window;
import java.io.IOException;
import java.lang.foreign.ValueLayout;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/**
 * A rank that makes the calls which {@link Puppets} orders, one at a time. They talk through files
 * in the folder that is its argument, which works under any launcher and across a partition.
 */
final class Puppet {
  private final int name = Integer.parseInt(System.getenv("ORIEL_RANK"));
  private Cluster cluster;

  /** The communicator that the last shrink, replacement or growth gave. */
  private Communicator team;

  /** A window that outlives its communicator. */
  private Window kept;

  private Puppet() {}

  public static void main(String[] args)
      throws IOException, InterruptedException, ExecutionException {
    Path folder = Path.of(args[0]);
    long pid = ProcessHandle.current().pid();
    var puppet = new Puppet();
    String order = "";
    for (int number = 0; !order.equals("close"); number++) {
      Path file = file(folder, pid, number, "order");
      until(() -> Files.exists(file));
      order = Files.readString(file);
      String[] words = order.split(" ", -1);
      var call = new FutureTask<>(() -> puppet.answer(words));
      Thread thread = Thread.ofPlatform().start(call);
      until(() -> call.isDone() || thread.getState() == Thread.State.TIMED_WAITING);
      write(file(folder, pid, number, "begun"), "");
      write(file(folder, pid, number, "answer"), call.get());
    }
  }

  /** Looks ever more seldom, since idle puppets would take the cores of an emulated machine. */
  private static void until(BooleanSupplier condition) {
    for (long millis = 1; !condition.getAsBoolean(); millis = Math.min(millis + 1, 50)) {
      LockSupport.parkNanos(millis * 1_000_000);
    }
  }

  static Path file(Path folder, long pid, int number, String kind) {
    return folder.resolve(pid + "-" + number + "." + kind);
  }

  static void write(Path file, String text) throws IOException {
    Files.move(Files.writeString(Path.of(file + ".draft"), text), file, ATOMIC_MOVE);
  }

  private String answer(String[] words) {
    try {
      return obey(words[0], words.length > 1 ? Integer.parseInt(words[1]) : 0);
    } catch (RmaException e) {
      return e.toString();
    }
  }

  private String obey(String order, int number) {
    switch (order) {
      case "join" -> {
        cluster = Cluster.join();
        team = cluster.world();

        return cluster.joinedLate() ? "late" : "early";
      }
      case "work" -> {
        return work();
      }
      case "agree" -> {
        // Each rank clears its own bit, so the result shows whose flags counted.
        return Long.toBinaryString(~team.agree(~(1L << name)));
      }
      case "shrink" -> {
        team = team.shrink();
        return "size " + team.size();
      }
      case "replace" -> {
        team = team.replaceFailed();
        return "size " + team.size();
      }
      case "grow" -> {
        team = team.grow(number);
        return "size " + team.size();
      }
      case "failed" -> {
        return Arrays.toString(team.failedRanks());
      }
      case "live" -> {
        return Arrays.toString(team.liveRanks());
      }
      case "transport" -> {
        return cluster.transportTo(number).name();
      }
      case "read" -> {
        try (Epoch _ = kept.lock(LockType.SHARED, number)) {
          return Long.toString(kept.getLong(number, 0));
        }
      }
      case "keep" -> {
        kept = team.allocateWindow(Long.BYTES);
        try (Epoch _ = kept.lock(LockType.EXCLUSIVE, team.rank())) {
          kept.putLong(team.rank(), 0, 100 + name);
        }
        team.barrier();
      }
      case "lock" -> kept.lock(LockType.EXCLUSIVE, number);
      case "spoil" -> {
        kept.putLong(number, 0, -1);
        kept.flush(number);
      }
      case "recover" -> {
        try (Epoch _ = kept.lockForRecovery(number)) {
          kept.markRepaired(number);
        }
      }
      case "barrier" -> team.barrier();
      case "revoke" -> team.revoke();
      case "close" -> {
        if (cluster != null) {
          cluster.close();
        }
      }
      default -> throw new IllegalArgumentException(order);
    }
    return "done";
  }

  /** Has every rank add to every other in a new window, and returns the names of them all. */
  private String work() {
    try (Window window = team.allocateWindow(Long.BYTES)) {
      for (int target = 0; target < team.size(); target++) {
        try (Epoch _ = window.lock(LockType.EXCLUSIVE, target)) {
          window.putLong(target, 0, window.getLong(target, 0) + 1);
        }
      }
      long[] names = team.allGather(name);
      window.sync();
      long count = window.memory().get(ValueLayout.JAVA_LONG, 0);
      return count == team.size() ? Arrays.toString(names) : "counted " + count;
    }
  }
}
