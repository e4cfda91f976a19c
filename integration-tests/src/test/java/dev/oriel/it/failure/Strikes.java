package dev.oriel.it.failure;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.Transport;
import dev.oriel.it.process.Command;
import dev.oriel.it.process.Result;
import dev.oriel.it.process.Running;
import java.time.Duration;

/** Runs {@link Casualties} on any transport, and signals its victims. */
public final class Strikes {
  /** Long enough for a rank that is only starved of a core. */
  public static final String FAILURE_TIMEOUT =
      Math.max(6, 4 * Long.getLong("oriel.it.timeScale", 1)) + "s";

  private Strikes() {}

  /** Kills rank 0, and then each rank from 3 up. No timeout is short enough to be what notices. */
  public static void kill(Transport transport, int ranks) {
    run(transport, ranks, true);
  }

  /** Stops those ranks instead, which the launcher kills once the others have given them up. */
  public static void stop(Transport transport, int ranks) {
    run(transport, ranks, false);
  }

  private static void run(Transport transport, int ranks, boolean kills) {
    try (Running job =
        Command.ranks(ranks, Casualties.class)
            .option("--keep-going")
            .transport(transport)
            .env("ORIEL_FAILURE_TIMEOUT", kills ? "1h" : FAILURE_TIMEOUT)
            .limit(Duration.ofSeconds(100))
            .start()) {
      for (int victim : Casualties.victims(ranks)) {
        await(job, "placed for " + victim, 3);
        ProcessHandle process = job.rank(victim);
        long struck = System.nanoTime();
        if (kills) {
          process.destroyForcibly();
        } else {
          Running.signal(process, "STOP");
        }
        await(job, "survived " + victim, 2);
        report((kills ? "kill" : "stop") + " on " + transport, job.out(), victim, struck);
      }

      Result result = job.await().assertStatus(128 + 9);
      assertThat(result.err()).doesNotContain("Exception");
      assertThat(result.outLines()).filteredOn("closed"::equals).hasSize(2);
    }
  }

  private static void await(Running job, String text, int lines) {
    job.awaitThat(
        lines + " lines with '" + text + "'",
        () ->
            job.err().contains("Exception")
                || job.out().lines().filter(line -> line.contains(text)).count() >= lines);
    assertThat(job.err()).doesNotContain("Exception");
  }

  /** Prints how soon the survivors' listeners ran. A host's processes share the monotonic clock. */
  static void report(String what, String out, int victim, long struck) {
    String prefix = "knew of " + victim + " at ";
    System.out.printf(
        "%s: rank %d's failure was known after %s ms%n",
        what,
        victim,
        out.lines()
            .filter(line -> line.startsWith(prefix))
            .map(line -> (Long.parseLong(line.substring(prefix.length())) - struck) / 1_000_000)
            .toList());
  }
}
