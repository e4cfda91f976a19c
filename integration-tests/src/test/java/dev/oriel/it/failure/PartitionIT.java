package dev.oriel.it.failure;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.it.process.Command;
import dev.oriel.it.process.Running;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * Rank 0 is in one network namespace and the survivors in another, until the cable between them is
 * pulled. Both belong to a user namespace, so they need no privilege and end with their processes.
 */
@Tag("slow")
class PartitionIT {
  private static final String HOLD = "echo made; exec sleep 600";

  private final String secret = UUID.randomUUID().toString();

  @Test
  void bothSidesOfAPartitionGoOn() {
    try (Running near = hold(Command.of("unshare", "--map-root-user"));
        Running far = hold(inside(near).option("unshare"))) {
      shell(near, "ip link add name near type veth peer name far netns " + far.handle().pid());
      shell(near, "ip address add 10.0.0.1/24 dev near; ip link set near up; ip link set lo up");
      shell(far, "ip address add 10.0.0.2/24 dev far; ip link set far up; ip link set lo up");
      try (Running victim = rank(near, 0);
          Running owner = rank(far, 1);
          Running guest = rank(far, 2)) {
        List.of(victim, owner, guest).forEach(rank -> rank.awaitOut("placed", 1));
        long struck = System.nanoTime();
        shell(near, "ip link set near down");
        String out = owner.await().assertSuccess().out() + guest.await().assertSuccess().out();
        assertThat(out.lines()).filteredOn("closed"::equals).hasSize(2);
        assertThat(victim.await().assertSuccess().out())
            .containsPattern("PROC_FAILED.*rank 1 has failed.*heard nothing");
        Strikes.report("partition", out, 0, struck);
      }
    }
  }

  private static Running hold(Command unshare) {
    Running holder = unshare.option("--net", "sh", "-c", HOLD).start();
    holder.awaitOut("made", 1);
    return holder;
  }

  private static Command inside(Running holder) {
    String pid = Long.toString(holder.handle().pid());
    return Command.of("nsenter", "--target", pid, "--user", "--net", "--preserve-credentials");
  }

  private static void shell(Running holder, String script) {
    inside(holder)
        .option("sh", "-ec", "PATH=$PATH:/usr/sbin:/sbin; " + script)
        .run()
        .assertSuccess();
  }

  private Running rank(Running holder, int rank) {
    return inside(holder)
        .option(Path.of(System.getProperty("java.home"), "bin", "java").toString())
        .option("-XX:TieredStopAtLevel=1", "--enable-native-access=ALL-UNNAMED")
        .option("-cp", System.getProperty("java.class.path"), Casualties.class.getName(), "false")
        .env("ORIEL_RANK", Integer.toString(rank))
        .env("ORIEL_SIZE", "3")
        .env("ORIEL_RENDEZVOUS", "10.0.0.1:7000")
        .env("ORIEL_SECRET", secret)
        .env("ORIEL_TRANSPORT", "tcp")
        .env("ORIEL_FAILURE_TIMEOUT", Strikes.FAILURE_TIMEOUT)
        .limit(Duration.ofSeconds(100))
        .start();
  }
}
