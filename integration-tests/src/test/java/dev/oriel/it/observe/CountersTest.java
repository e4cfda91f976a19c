package dev.oriel.it.observe;

import static dev.oriel.LockType.EXCLUSIVE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.Cluster;
import dev.oriel.Communicator;
import dev.oriel.Counters;
import dev.oriel.Epoch;
import dev.oriel.Transport;
import dev.oriel.Window;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import javax.management.JMException;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordingFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The counters through the API and JMX, and what a contended lock leaves in them and in JFR. */
class CountersTest {
  private static final MBeanServer SERVER = ManagementFactory.getPlatformMBeanServer();
  private static final String RANK = "dev.oriel:type=Counters,rank=";

  private static Object read(String rank, String attribute) throws JMException {
    return SERVER.getAttribute(new ObjectName(RANK + rank), attribute);
  }

  private static List<String> beans() throws JMException {
    return SERVER.queryNames(new ObjectName("dev.oriel:*"), null).stream()
        .map(ObjectName::toString)
        .toList();
  }

  @ParameterizedTest
  @EnumSource(names = {"TCP", "SHM"})
  void operationsAndBytesAreCounted(Transport transport) throws JMException {
    try (Cluster cluster = Cluster.builder().transport(transport).jmx(true).join();
        Window window = cluster.world().allocateWindow(64)) {
      Counters before = cluster.counters();
      try (Epoch _ = window.lock(EXCLUSIVE, 0)) {
        window.putLong(0, 0, 1);
        window.get(0, 8, new long[3]);
        window.fetchAndAdd(0, 32, 1);
      }
      assertThat(before.operations()).isZero();
      assertThat(cluster.counters())
          .hasToString("Counters[operations=3, bytes=40, queuedLocks=0, failedRanks=0]");
      assertThat(cluster.counters())
          .returns(40L, Counters::bytes)
          .returns(0L, Counters::queuedLocks);
      assertThat(read("0", "Operations")).isEqualTo(3L);
      assertThat(read("0", "Bytes")).isEqualTo(40L);
    }
  }

  @Test
  void onlyRanksThatAskHaveABeanAndOnlyUntilTheyClose() throws JMException {
    try (Cluster _ = Cluster.builder().jmx(true).join();
        Cluster _ = Cluster.builder().jmx(true).join();
        Cluster _ = Cluster.join()) {
      assertThat(beans()).containsExactlyInAnyOrder(RANK + "0", RANK + "0,instance=2");
    }
    assertThat(beans()).isEmpty();
  }

  @ParameterizedTest
  @EnumSource(names = {"TCP", "SHM"})
  void aQueuedLockIsCountedAndRecorded(Transport transport, @TempDir Path temp) throws IOException {
    Path file = temp.resolve("job.jfr");
    try (var recording = new Recording()) {
      recording.start();
      Cluster.builder()
          .transport(transport)
          .jmx(true)
          .runLocal(
              2,
              world -> {
                try (Window window = world.allocateWindow(8)) {
                  window.setName("table");
                  contend(window, world);
                }
              });
      recording.dump(file);
    }
    assertThat(RecordingFile.readAllEvents(file))
        .filteredOn(event -> event.getEventType().getName().equals("dev.oriel.LockWait"))
        .anySatisfy(
            wait -> {
              assertThat(wait.getString("window")).isEqualTo("window \"table\" at rank 1");
              assertThat(wait.getBoolean("granted")).isTrue();
              assertThat(wait.getDuration("waited")).isGreaterThan(Duration.ofMillis(10));
              assertThat(wait.getStackTrace().getFrames())
                  .anyMatch(frame -> frame.getMethod().getName().equals("contend"));
            });
  }

  private static void contend(Window window, Communicator world) throws JMException {
    long waiterId = world.allGather(Thread.currentThread().threadId())[1];
    if (world.rank() == 0) {
      window.lock(EXCLUSIVE, 0);
      world.barrier();
      while (!read("0", "QueuedLocks").equals(1L) || !hasWaitedLong(waiterId)) {
        LockSupport.parkNanos(1_000_000);
      }
      window.unlock(0);
    } else {
      world.barrier();
      try (Epoch _ = window.lock(EXCLUSIVE, 0)) {
        window.flush(0);
      }
    }
  }

  /** Only the waiter's stack shows that its wait has passed the threshold for an event. */
  private static boolean hasWaitedLong(long threadId) {
    var stack = ManagementFactory.getThreadMXBean().getThreadInfo(threadId, 64).getStackTrace();
    return Arrays.stream(stack)
        .map(StackTraceElement::getMethodName)
        .toList()
        .containsAll(List.of("awaitNoticed", "park"));
  }
}
