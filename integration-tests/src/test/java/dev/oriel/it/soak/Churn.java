package dev.oriel.it.soak;

import static dev.oriel.LockType.EXCLUSIVE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.Client;
import dev.oriel.Cluster;
import dev.oriel.Communicator;
import dev.oriel.Encryption;
import dev.oriel.Epoch;
import dev.oriel.ErrorClass;
import dev.oriel.RemoteWindow;
import dev.oriel.RmaException;
import dev.oriel.Window;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.function.Consumer;

/** The two programs of {@link ChurnIT}. */
final class Churn {
  static final int ADDITIONS = 5;

  /** In "counters": what the clients have counted, and two longs that transactions keep equal. */
  static final int COUNT = 0;

  static final int LEFT = 1;
  static final int RIGHT = 2;

  /** In "control": the last step that the test has asked of a rank. */
  static final int STEP = 0;

  private static final int BULK_BYTES = 64 << 10;

  private Churn() {}

  /** Measures itself before any client has come, after the first have gone, and after the last. */
  static final class Service {
    public static void main(String[] args) throws Exception {
      try (Cluster cluster =
          Cluster.builder().clientWindows("counters", "bank", "control").join()) {
        Communicator world = cluster.world();
        world.allocateWindow(2 * BULK_BYTES, Long.BYTES).publish("counters");
        world.allocateWindow(2 * Long.BYTES, Long.BYTES).publish("bank");
        Window control = world.allocateWindow(Long.BYTES, Long.BYTES);
        control.publish("control");
        System.out.println("listening at " + control.clientAddress().orElseThrow());

        Usage idle = measure(control, 1, usage -> {});
        Usage warm =
            measure(
                control,
                2,
                usage -> assertThat(usage.descriptors()).isLessThanOrEqualTo(idle.descriptors()));
        measure(control, 3, usage -> usage.assertNoGrowthSince(warm));
        assertThat(world.failedRanks()).isEmpty();
        world.barrier();
      }
    }

    /** The last clients' sockets close a moment after their processes have ended. */
    private static Usage measure(Window control, int step, Consumer<Usage> check)
        throws IOException, InterruptedException {
      do {
        Thread.sleep(10);
        control.sync();
      } while (control.memory().getAtIndex(JAVA_LONG, STEP) < step);
      for (int tries = 100; ; tries--) {
        Usage usage = Usage.now();
        try {
          check.accept(usage);
          System.out.println("step " + step + ": " + usage);
          return usage;
        } catch (AssertionError e) {
          if (tries == 0) {
            throw e;
          }
          Thread.sleep(100);
        }
      }
    }
  }

  /** So many clients at an address. They count, and then work until the process is killed. */
  static final class Crowd {
    private static final int THREADS = 4;

    public static void main(String[] args) throws InterruptedException {
      Thread.setDefaultUncaughtExceptionHandler(
          (_, e) -> {
            e.printStackTrace();
            Runtime.getRuntime().halt(1);
          });
      var atWork = new CountDownLatch(THREADS);
      for (int i = 0; i < THREADS; i++) {
        Thread.ofPlatform().start(() -> work(args[0], Integer.parseInt(args[1]) / THREADS, atWork));
      }
      atWork.await();
      RemoteWindow bank = Client.connect(args[0]).open("bank");
      bank.lock(EXCLUSIVE, 1);
      bank.putLong(1, 0, bank.getLong(1, 0) - 1);
      bank.flush(1);
      System.out.println("at work");
    }

    private static void work(String address, int count, CountDownLatch atWork) {
      List<Runnable> turns = new ArrayList<>();
      MemorySegment bulk = Arena.global().allocate(BULK_BYTES);
      for (int i = 0; i < count; i++) {
        Encryption encryption = i % 10 == 0 ? Encryption.ALWAYS : Encryption.AUTO;
        Client client = Client.builder().encryption(encryption).connect(address);
        RemoteWindow counters = client.open("counters");
        RemoteWindow bank = client.open("bank");
        counters.lockAll();
        for (int step = 0; step < 2 * ADDITIONS; step++) {
          counters.fetchAndAdd(step % 2, COUNT, 1);
        }
        int part = i % 2;
        turns.add(
            () -> {
              counters.transact(part, counters.newTransaction().add(LEFT, 1).add(RIGHT, 1));
              counters.get(part, BULK_BYTES / Long.BYTES, bulk);
              transfer(bank);
            });
      }
      turns.forEach(Runnable::run);
      atWork.countDown();
      while (true) {
        turns.forEach(Runnable::run);
      }
    }

    private static void transfer(RemoteWindow bank) {
      try (Epoch _ = bank.lock(EXCLUSIVE, 0)) {
        long debt = bank.getLong(0, 0) - 1;
        assertThat(bank.getLong(0, 1)).isEqualTo(-debt - 1);
        bank.putLong(0, 0, debt);
        bank.flush(0);
        bank.putLong(0, 1, -debt);
      }
    }
  }

  /** Checks that a part of "bank" balances or is poisoned, repairs it, and says if it had to. */
  static boolean audit(RemoteWindow bank, int part) {
    try (Epoch _ = bank.lock(EXCLUSIVE, part)) {
      assertThat(bank.getLong(part, 0) + bank.getLong(part, 1)).isZero();
      return false;
    } catch (RmaException e) {
      assertThat(e.errorClass()).isEqualTo(ErrorClass.LOCK_POISONED);
    }
    try (Epoch _ = bank.lockForRecovery(part)) {
      bank.putLong(part, 1, -bank.getLong(part, 0));
      bank.markRepaired(part);
      return true;
    }
  }
}
