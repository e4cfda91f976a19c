package dev.oriel.cli.launch;

import java.util.List;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.TypeConversionException;

/** The options {@code -n}, which defaults to 4, and {@code --transport}, as a picocli mixin. */
public final class JobOptions {
  @Option(
      names = "-n",
      paramLabel = "N",
      converter = RankCount.class,
      description = "The number of ranks. Default: ${DEFAULT-VALUE}.")
  int ranks = 4;

  @Mixin TransportOption transport = new TransportOption();

  /** Returns the number of ranks. */
  public int ranks() {
    return ranks;
  }

  /** Returns a launcher that runs a main class as these options say. */
  public Launcher launcher(Class<?> main, List<String> arguments) {
    return new Launcher(ranks, main.getName(), arguments).transport(transport.value());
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
