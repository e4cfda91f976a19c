package dev.oriel.it.soak;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.it.process.Command;
import dev.oriel.it.process.Result;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.parallel.Isolated;

/** Runs {@link Soak} for {@code -Doriel.soak.seconds}, which is a few by default. */
@Tag("slow")
@Isolated("its ranks take every core")
class SoakIT {
  @Test
  @Timeout(value = 7, unit = TimeUnit.DAYS) // The command's own limit follows the duration.
  void mixedLoadEndsWithTheRightTotalsAndNoGrowth() {
    long seconds = Long.getLong("oriel.soak.seconds", 3);
    Result result =
        Command.ranks(8, Soak.class, Long.toString(seconds))
            .env("ORIEL_TRANSPORT", "auto,auto,tcp")
            .jvm("-Xms48m", "-Xmx48m", "-XX:+AlwaysPreTouch")
            .limit(Duration.ofSeconds(seconds + 120))
            .run();
    System.out.print(result.out());
    assertThat(result.assertSuccess().outLines()).filteredOn(l -> l.contains("flat")).hasSize(8);
  }
}
