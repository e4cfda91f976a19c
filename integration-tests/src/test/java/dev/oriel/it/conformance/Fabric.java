package dev.oriel.it.conformance;

import dev.oriel.Cluster;
import dev.oriel.Interceptor;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;

/** A way to connect the ranks of a job in this JVM. */
public record Fabric(String name, UnaryOperator<Cluster.Builder> settings) {
  /** Runs a job, and throws the first failure of any rank. */
  public void run(int size, Cluster.Program program) {
    builder().runLocal(size, program);
  }

  /** Returns this fabric with further settings. */
  public Fabric with(UnaryOperator<Cluster.Builder> more) {
    return new Fabric(name, builder -> more.apply(settings.apply(builder)));
  }

  /** Returns this fabric with an interceptor that lists the name of each call. */
  Fabric tracing(List<String> seen) {
    Interceptor tracer =
        call -> {
          seen.add(call.name());
          return call.proceed();
        };
    return with(builder -> builder.interceptor(tracer));
  }

  /** Runs a job whose ranks each join by themselves, for tests of the {@link Cluster} itself. */
  public void join(int size, Consumer<Cluster> program) {
    try (var threads = Executors.newThreadPerTaskExecutor(Thread.ofPlatform().daemon().factory())) {
      Path folder = Files.createTempDirectory("oriel-conformance");
      Path address = folder.resolve("rendezvous");
      var ranks = new ExecutorCompletionService<Integer>(threads);
      try {
        for (int rank = 0; rank < size; rank++) {
          Cluster.Builder builder = builder().rank(rank).size(size).rendezvous("file:" + address);
          var _ =
              ranks.submit(
                  () -> {
                    try (Cluster cluster = builder.join()) {
                      program.accept(cluster);
                    }
                  },
                  rank);
        }
        for (int rank = 0; rank < size; rank++) {
          ranks.take().get();
        }
      } finally {
        threads.shutdownNow();
        Files.deleteIfExists(address);
        Files.delete(folder);
      }
    } catch (IOException | ExecutionException | InterruptedException e) {
      throw new AssertionError("the job failed", e);
    }
  }

  private Cluster.Builder builder() {
    return settings.apply(Cluster.builder().lateResults(false));
  }

  @Override
  public String toString() {
    return name;
  }
}
