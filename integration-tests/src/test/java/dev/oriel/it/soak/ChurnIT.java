package dev.oriel.it.soak;

import static dev.oriel.LockType.EXCLUSIVE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.Client;
import dev.oriel.Epoch;
import dev.oriel.RemoteWindow;
import dev.oriel.it.process.Command;
import dev.oriel.it.process.Result;
import dev.oriel.it.process.Running;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;

/** Crowds of clients, each in a process that is killed while they hold locks and await answers. */
@Tag("slow")
@Isolated("its clients take every core")
class ChurnIT {
  private static final String SECRET = "for clients";
  private static final int CROWDS = Integer.getInteger("oriel.churn.crowds", 5);
  private static final int CLIENTS = 200;

  @Test
  void aThousandClientsThatAreKilledLeaveTheTotalsRightAndTheServiceLevel() {
    try (Running service =
        Command.ranks(2, Churn.Service.class)
            .env("ORIEL_CLIENT_LISTEN", "127.0.0.1:0")
            .env("ORIEL_CLIENT_SECRET", SECRET)
            .jvm("-Xms64m", "-Xmx64m", "-XX:+AlwaysPreTouch")
            .start()) {
      service.awaitOut("listening at ", 2);
      String address = service.out().lines().findFirst().orElseThrow().replace("listening at ", "");
      try (Client client = Client.connect(address, SECRET)) {
        RemoteWindow control = client.open("control");
        measure(service, control, 1);
        for (int crowd = 1; crowd <= CROWDS; crowd++) {
          comeWorkAndDie(address);
          checkTotals(client, crowd * CLIENTS);
          if (crowd == 1) {
            measure(service, control, 2);
          }
        }
        measure(service, control, 3);
      }
      Result result = service.await().assertSuccess();
      System.out.print(result.out());
      assertThat(result.err()).isEmpty();
    }
  }

  private static void comeWorkAndDie(String address) {
    try (Running crowd =
        Command.java(Churn.Crowd.class, address, Integer.toString(CLIENTS))
            .env("ORIEL_CLIENT_SECRET", SECRET)
            .env("ORIEL_CONNECT_TIMEOUT", "1m")
            .start()) {
      crowd.awaitOut("at work", 1);
      crowd.handle().destroyForcibly();
      crowd.await().assertStatus(128 + 9);
    }
  }

  private static void checkTotals(Client client, int clients) {
    try (RemoteWindow counters = client.open("counters");
        RemoteWindow bank = client.open("bank")) {
      for (int part = 0; part < 2; part++) {
        try (Epoch _ = counters.lock(EXCLUSIVE, part)) {
          assertThat(counters.getLong(part, Churn.COUNT))
              .isEqualTo((long) clients * Churn.ADDITIONS);
          assertThat(counters.getLong(part, Churn.LEFT))
              .isGreaterThanOrEqualTo(clients / 2)
              .isEqualTo(counters.getLong(part, Churn.RIGHT));
        }
      }
      Churn.audit(bank, 0);
      assertThat(Churn.audit(bank, 1)).as("a holder that died has poisoned the part").isTrue();
    }
  }

  private static void measure(Running service, RemoteWindow control, int step) {
    for (int part = 0; part < 2; part++) {
      control.transact(part, control.newTransaction().put(Churn.STEP, step));
    }
    service.awaitOut("step " + step + ":", 2);
  }
}
