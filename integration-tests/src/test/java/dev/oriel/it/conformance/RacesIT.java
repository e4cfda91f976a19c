package dev.oriel.it.conformance;

import java.io.IOException;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The table of {@link RacesTest}, on the other fabrics. */
@Tag("slow")
class RacesIT {
  @ParameterizedTest
  @ValueSource(strings = {"tcp", "shm"})
  void everyRacyProgramIsReportedAndNoTwinIs(String fabric) throws IOException {
    RacesTest.runAll(Fabrics.named(fabric));
  }
}
