package dev.oriel.it.rdma;

import dev.oriel.Transport;
import dev.oriel.it.failure.Regroupings;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Processes that are linked by RDMA outlive kills and pauses. */
@Tag("rdma")
@Timeout(600) // Each starts up to seven JVMs in an emulated machine.
class RegroupingIT {
  @TempDir Path folder;

  @Test
  void survivorsShrinkAndAgreeWhoeverDiesMeanwhile() {
    Regroupings.shrink(folder, Transport.RDMA);
  }

  @Test
  void everyRankCanBeReplacedAndTheJobCanGrow() {
    Regroupings.replace(folder, Transport.RDMA);
  }

  @Test
  void aPausedRankIsCutOff() {
    Regroupings.pause(folder, Transport.RDMA);
  }
}
