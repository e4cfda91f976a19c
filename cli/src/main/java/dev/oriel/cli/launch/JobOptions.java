package dev.oriel.cli.launch;

import dev.oriel.Cluster;
import java.util.List;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.TypeConversionException;

/** The options {@code -n}, which defaults to 4, and {@code --transport}, as a picocli mixin. */
public final class JobOptions {
  private static final int DEFAULT_RANKS = 4;

  @Option(
      names = "-n",
      paramLabel = "N",
      converter = RankCount.class,
      description = "The number of ranks. Default: 4, or as many as a launcher has started.")
  @Nullable Integer ranks;

  @Mixin TransportOption transport = new TransportOption();

  private int ranks() {
    return ranks == null ? DEFAULT_RANKS : ranks;
  }

  /** Returns whether this process is a rank of a job that something else has started. */
  public boolean joins() {
    return JoinedJob.isAwaited(ranks);
  }

  /** Runs this process's rank of that job. */
  public int join(ToIntFunction<Cluster.Builder> rank) {
    return JoinedJob.run(transport.value(), rank);
  }

  /** Returns a launcher that runs a main class as these options say. */
  public Launcher launcher(Class<?> main, List<String> arguments) {
    return new Launcher(ranks(), main.getName(), arguments).transport(transport.value());
  }

  /** Reads a number of ranks. */
  public static final class RankCount implements ITypeConverter<Integer> {
    /** Each rank is a JVM on this host, so more than this is a slip that would swamp it. */
    private static final int MAX = 1024;

    @Override
    public Integer convert(String text) {
      int ranks = text.matches("[0-9]{1,9}") ? Integer.parseInt(text) : 0;
      if (ranks < 1 || ranks > MAX) {
        throw new TypeConversionException("'" + text + "' is not a number from 1 to " + MAX);
      }
      return ranks;
    }
  }
}
