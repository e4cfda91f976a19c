package dev.oriel.cli.demo;

import dev.oriel.cli.launch.JobOptions;
import dev.oriel.cli.launch.LaunchException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.TypeConversionException;

/** {@code oriel demo}: runs {@link DemoRank} as a new job on this host, or in a launcher's. */
@Command(
    name = "demo",
    description = "Counts the words of a text in a hash table spread over the ranks.",
    sortOptions = false,
    sortSynopsis = false)
public final class DemoCommand implements Callable<Integer> {
  /**
   * A count takes seconds, and all ranks compile the same code on the cores that they count on. So
   * they give the second compiler only their hottest methods, and in smaller pieces.
   */
  private static final List<String> SHORT_RUN =
      List.of(
          "-XX:Tier4InvocationThreshold=150000",
          "-XX:Tier4MinInvocationThreshold=20000",
          "-XX:Tier4CompileThreshold=400000",
          "-XX:Tier4BackEdgeThreshold=400000",
          "-XX:InlineSmallCode=500");

  @Mixin JobOptions job = new JobOptions();

  @Option(
      names = "--top",
      paramLabel = "K",
      converter = Top.class,
      description = "How many words to print, or 0 for all. Default: ${DEFAULT-VALUE}.")
  int top = DemoRank.DEFAULT_TOP;

  @Parameters(
      arity = "0..1",
      paramLabel = "FILE",
      description = "UTF-8 text, or - for standard input. Default: a page that comes with Oriel.")
  @Nullable String file;

  @Override
  public Integer call() throws InterruptedException {
    List<String> arguments = new ArrayList<>(List.of(Integer.toString(top)));
    if (job.joins()) {
      if ("-".equals(file)) {
        throw new LaunchException("under a launcher each rank reads FILE, so it cannot be '-'");
      } else if (file != null) {
        arguments.add(file);
      }
      return job.join(builder -> DemoRank.run(builder, arguments.toArray(String[]::new)));
    }
    if (file != null) {
      try {
        arguments.addAll(List.of(Inputs.shareable(file).toString(), file));
      } catch (BadTextException e) {
        throw new LaunchException(e.about(file));
      }
    }
    return job.launcher(DemoRank.class, arguments)
        .jvmOptions(SHORT_RUN)
        .inheritOutput()
        .reportsOwnErrors()
        .run();
  }

  static final class Top implements ITypeConverter<Integer> {
    @Override
    public Integer convert(String text) {
      if (!text.matches(DemoRank.TOP_PATTERN)) {
        throw new TypeConversionException("'" + text + "' is not a number from 0 to 999999999");
      }
      return Integer.valueOf(text);
    }
  }
}
