package dev.oriel.cli.demo;

import dev.oriel.Cluster;
import dev.oriel.Communicator;
import dev.oriel.Transport;
import dev.oriel.cli.launch.StandardStream;
import java.io.IOException;
import java.util.EnumSet;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** One rank of the demo. Rank 0 does the printing, and its exit status is the job's. */
public final class DemoRank {
  static final int DEFAULT_TOP = 10;
  static final String TOP_PATTERN = "[0-9]{1,9}";

  private static final int FAILED = 1;
  private static final int MISUSED = 2;

  private final int top;
  private final @Nullable String file;
  private final String name;

  private DemoRank(String[] args) {
    top = args.length > 0 ? Integer.parseInt(args[0]) : DEFAULT_TOP;
    file = args.length > 1 ? args[1] : null;
    name = args.length > 1 ? args[args.length - 1] : "the sample";
  }

  /**
   * Takes {@code [TOP [FILE [NAME]]]}. FILE must have the same bytes on every rank's host, and NAME
   * is what messages call it.
   */
  public static void main(String[] args) {
    if (args.length > 3 || (args.length > 0 && !args[0].matches(TOP_PATTERN))) {
      System.err.println("usage: " + DemoRank.class.getName() + " [TOP [FILE [NAME]]]");
      System.exit(MISUSED);
    }
    int status = run(Cluster.builder(), args);
    // Otherwise the JVM ends by itself, once no other rank needs this one's windows.
    if (status != 0) {
      System.exit(status);
    }
  }

  static int run(Cluster.Builder builder, String[] args) {
    try (Cluster cluster = builder.join()) {
      return new DemoRank(args).run(cluster);
    } catch (OutOfMemoryError e) {
      return fail("out of memory (" + e.getMessage() + "); JDK_JAVA_OPTIONS=-Xmx8g gives more");
    }
  }

  private int run(Cluster cluster) {
    Communicator world = cluster.world();
    boolean prints = world.rank() == 0;
    String job = prints ? describe(cluster) : "";
    ProgressBar bar = new ProgressBar(System.err, prints && ProgressBar.errorIsTerminal());
    WordCount wordCount = new WordCount(world, tallyBytes(world.size()), bar::show);

    long start = System.nanoTime();
    Ranking ranking;
    long bytes;
    try (bar;
        Text text = wordCount.together(this::open)) {
      ranking = wordCount.count(text, top);
      bytes = text.size();
    } catch (BadTextException e) {
      return prints ? fail(e.about(name)) : 0;
    }
    double seconds = (System.nanoTime() - start) / 1e9;
    return prints ? print(ranking, job, bytes, seconds) : 0;
  }

  private Text open() throws BadTextException {
    return file == null ? Text.sample() : Text.open(Inputs.path(file));
  }

  /** A larger tally means fewer merges, but all the ranks may be sharing one host's memory. */
  private static long tallyBytes(int ranks) {
    return Math.clamp(Runtime.getRuntime().maxMemory() / (4L * (ranks + 1)), 4L << 20, 64L << 20);
  }

  private static String describe(Cluster cluster) {
    int ranks = cluster.world().size();
    if (ranks == 1) {
      return "1 rank, no transport needed";
    }
    Set<Transport> transports = EnumSet.noneOf(Transport.class);
    for (int peer = 1; peer < ranks; peer++) {
      transports.add(cluster.transportTo(peer));
    }
    return transports.stream()
        .map(transport -> transport.name().toLowerCase(Locale.ROOT))
        .collect(Collectors.joining(" and ", ranks + " ranks, transport ", ""));
  }

  private static int print(Ranking ranking, String job, long bytes, double seconds) {
    try {
      ranking.writeTo(StandardStream.OUT);
    } catch (IOException e) {
      // A reader that closes the pipe, as head does, has all that it wants.
      return StandardStream.OUT.isPipe() ? 0 : fail("cannot write the counts: " + e.getMessage());
    }
    System.err.printf(
        Locale.ROOT,
        "%s: %,d words (%,d distinct) in %.2f s, %,.0f words/s, %.2f MB/s%n",
        job,
        ranking.words(),
        ranking.distinctWords(),
        seconds,
        ranking.words() / seconds,
        bytes / 1e6 / seconds);
    return 0;
  }

  private static int fail(String message) {
    System.err.println("oriel: " + message);
    return FAILED;
  }
}
