package dev.oriel.it.failure;

import dev.oriel.Transport;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Ranks are killed or stopped as holder, waiter and target, in every kind of epoch. */
class SignalsIT {
  @Test
  void survivorsGoOnWhenRankZeroIsKilled() {
    Strikes.kill(Transport.SHM, 3);
  }

  @Tag("slow")
  @ParameterizedTest
  @EnumSource(names = {"TCP", "SHM"})
  void survivorsGoOnAfterEachKill(Transport transport) {
    Strikes.kill(transport, 4);
  }

  @Tag("slow")
  @ParameterizedTest
  @EnumSource(names = {"TCP", "SHM"})
  void survivorsGoOnAfterEachStop(Transport transport) {
    Strikes.stop(transport, 4);
  }
}
