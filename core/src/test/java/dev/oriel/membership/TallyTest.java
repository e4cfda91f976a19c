package dev.oriel.membership;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.wire.Control.Opinion;
import dev.oriel.wire.Control.Verdict;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TallyTest {
  private static final long TIMEOUT_NANOS = 1_000_000_000;

  /** Ranks 2 and 3 are shunned, and rank 3 is lost to all. It may still hear rank 2. */
  @ParameterizedTest
  @CsvSource({"SILENT, 0", "STOPPED, 1", "LOST, 2"})
  void nobodyIsExpelledWhileAnotherMissingRankMayHoldALease(Verdict onRankTwo, int expelled) {
    var time = new FailureDetector(TIMEOUT_NANOS, 0);
    List<Contact> missing = List.of(new Contact(2, time, 0), new Contact(3, time, 0));
    missing.forEach(contact -> contact.shunned = "it was silent");
    long now = 0;
    while (now < 2 * TIMEOUT_NANOS) {
      now += time.periodNanos();
      time.tick(now);
    }
    var witness = new Contact(1, time, now);
    witness.echo = now;
    witness.opinions =
        Map.of(2, new Opinion(2, onRankTwo, true, 0), 3, new Opinion(3, Verdict.LOST, true, 0));

    var tally = new Tally(List.of(witness, missing.get(0), missing.get(1)), time, now);
    assertThat(tally.toExpel()).isEqualTo(missing.subList(2 - expelled, 2));
  }
}
