package dev.oriel.it.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.oriel.Cluster;
import dev.oriel.Communicator;
import dev.oriel.it.Ports;
import dev.oriel.it.process.Command;
import dev.oriel.it.process.Result;
import dev.oriel.it.process.Running;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Processes that must, or must not, become one job. Each would wait for 2 minutes by default. */
class FormingIT {
  private static final String JAVA =
      Path.of(System.getProperty("java.home"), "bin/java").toString();

  @TempDir Path folder;

  @Test
  void theChildOfARankIsRefusedAndLeavesItsParentsFileAlone() {
    try (Running _ = rank(1, 2, Split.class).start()) {
      assertThat(rank(0, 2, Parent.class).run().assertSuccess().out())
          .contains("is already rank 0 of the job", "status 1, file kept");
    }
  }

  @Test
  @Tag("slow")
  void theChildOfALoneRankIsAJobOfItsOwn() {
    assertThat(rank(0, 1, Parent.class).run().assertSuccess().out())
        .contains("shared by 1", "status 0, file kept");
  }

  @Test
  @Tag("slow")
  void aJobOnLoopbackNeedsNoSecretAndAdmitsOnlyWhoHasTheUsersFile(@TempDir Path otherHome)
      throws IOException {
    String address = "127.0.0.1:" + Ports.free(InetAddress.getLoopbackAddress());
    try (Running zero = rank(0, 2, Split.class).env("ORIEL_RENDEZVOUS", address).start()) {
      Command one = rank(1, 2, Split.class).env("ORIEL_RENDEZVOUS", address);
      assertThat(one.env("HOME", otherHome.toString()).run().assertStatus(1).err())
          .contains("its secret is different");
      one.env("HOME", folder.toString()).run().assertSuccess();
      assertThat(zero.await()).isEqualTo(new Result(0, "shared by 2\n", ""));
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1})
  @Tag("slow")
  void ranksSayForWhomTheyWaitAndFailSoonAfterOneIsKilled(int victim) {
    try (Running killed = rank(victim, 3, Split.class).start();
        Running survivor = rank(1 - victim, 3, Split.class).start()) {
      awaitNotice(killed, "ranks [2] of 3");
      awaitNotice(survivor, "ranks [2] of 3");
      Running.signal(killed.handle(), "KILL");
      assertThat(survivor.await().assertStatus(1).err())
          .containsPattern("rank " + victim + " .*left before all had joined");
    }
  }

  @Test
  @Tag("slow")
  void rankZeroLearnsWhyAnotherCannotJoin() {
    try (Running zero = rank(0, 2, Split.class).start()) {
      awaitNotice(zero, "ranks [1] of 2");
      rank(1, 2, Split.class).env("ORIEL_TRANSPORT", "pigeon").run().assertStatus(1);
      assertThat(zero.await().assertStatus(1).err())
          .contains("rank 1 left before all had joined: ORIEL_TRANSPORT is 'pigeon'");
    }
  }

  @Test
  @Tag("slow")
  void ranksThatCannotShareMemoryAreSplitApart() {
    String[] unshare = {"unshare", "--map-root-user"};
    assumeTrue(Command.of("true").under(unshare).run().status() == 0, "no user namespaces");
    try (Running one = rank(1, 2, Split.class).under(unshare).start()) {
      assertThat(rank(0, 2, Split.class).under(unshare).run().out()).isEqualTo("shared by 1\n");
      assertThat(one.await().assertSuccess().out()).isEqualTo("shared by 1\n");
    }
  }

  static final class Split {
    public static void main(String[] args) {
      try (Cluster cluster = Cluster.join()) {
        Communicator host = cluster.world().splitByHost();
        host.allocateSharedWindow(64).free();
        IO.println("shared by " + host.size());
      }
    }
  }

  static final class Parent {
    public static void main(String[] args) throws Exception {
      try (Cluster cluster = Cluster.join()) {
        cluster.world().splitByHost().allocateSharedWindow(64).free();
        Path file = Path.of(System.getenv("ORIEL_RENDEZVOUS").substring("file:".length()));
        String before = Files.readString(file);
        String path = System.getProperty("java.class.path");
        var child = new ProcessBuilder(JAVA, "-cp", path, Split.class.getName()).inheritIO();
        int status = child.redirectErrorStream(true).start().waitFor();
        boolean kept = Files.readString(file).equals(before);
        IO.println("status " + status + ", file " + (kept ? "kept" : "rewritten"));
      }
    }
  }

  private static void awaitNotice(Running rank, String awaited) {
    rank.awaitThat("a notice", () -> rank.err().contains("is still waiting for " + awaited));
  }

  private Command rank(int rank, int size, Class<?> main) {
    return Command.java(main)
        .env("HOME", folder.toString())
        .env("ORIEL_RANK", Integer.toString(rank))
        .env("ORIEL_SIZE", Integer.toString(size))
        .env("ORIEL_RENDEZVOUS", "file:" + folder.resolve("job"));
  }
}
