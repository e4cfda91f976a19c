package dev.oriel.it.soak;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** What this process holds, after a full collection. */
record Usage(long heapKib, long residentKib, long threads, long descriptors, long sharedFiles) {
  static Usage now() throws IOException {
    System.gc();
    long heap = ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
    try (Stream<Path> descriptors = Files.list(Path.of("/proc/self/fd"));
        Stream<String> status = Files.lines(Path.of("/proc/self/status"));
        Stream<String> maps = Files.lines(Path.of("/proc/self/maps"))) {
      String resident = status.filter(line -> line.startsWith("VmRSS")).findFirst().orElseThrow();
      return new Usage(
          heap >> 10,
          Long.parseLong(resident.replaceAll("\\D", "")),
          ManagementFactory.getThreadMXBean().getThreadCount(),
          descriptors.count(),
          maps.filter(line -> line.contains("/dev/shm/")).count());
    }
  }

  /** Memory has some slack, for compiled code and for pools of buffers that fill late. */
  void assertNoGrowthSince(Usage warm) {
    assertThat(heapKib).as("KiB of heap").isLessThan(warm.heapKib + (2 << 10));
    assertThat(residentKib).as("resident KiB").isLessThan(warm.residentKib + (24 << 10));
    assertThat(threads).as("threads").isLessThanOrEqualTo(warm.threads);
    assertThat(descriptors).as("descriptors").isLessThanOrEqualTo(warm.descriptors);
    assertThat(sharedFiles).as("mapped shared files").isLessThanOrEqualTo(warm.sharedFiles);
  }
}
