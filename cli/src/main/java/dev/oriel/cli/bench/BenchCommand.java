package dev.oriel.cli.bench;

import dev.oriel.cli.launch.JoinedJob;
import dev.oriel.cli.launch.Launcher;
import dev.oriel.cli.launch.TransportOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** {@code oriel bench}. */
@Command(name = "bench", description = "Measures latency, rate and bandwidth between two ranks.")
public final class BenchCommand implements Callable<Integer> {
  @Mixin TransportOption transport = new TransportOption();

  @Option(names = "--format", paramLabel = "table|csv", description = "Default: table.")
  Format format = Format.TABLE;

  @Parameters(
      paramLabel = "SCENARIO",
      completionCandidates = Names.class,
      description = "Any of ${COMPLETION-CANDIDATES}. Default: all but the last.")
  List<String> names = new ArrayList<>();

  @Spec @Nullable CommandSpec spec;

  @Override
  public Integer call() throws InterruptedException {
    EnumSet<Scenario> chosen = EnumSet.noneOf(Scenario.class);
    for (String name : names) {
      chosen.add(scenario(name));
    }
    if (chosen.isEmpty()) {
      // The scenarios of one run share the time for warming, and this one is in no comparison.
      chosen = EnumSet.complementOf(EnumSet.of(Scenario.HELD_LOCK_PUT_UNLOCK));
    }
    List<String> arguments = new ArrayList<>(List.of(format.name()));
    for (Scenario scenario : chosen) {
      arguments.add(scenario.name());
    }
    if (JoinedJob.isAwaited(2)) {
      return JoinedJob.run(
          transport.value(),
          builder -> {
            BenchRank.run(builder, arguments.toArray(String[]::new));
            return 0;
          });
    }
    return new Launcher(2, BenchRank.class.getName(), arguments).transport(transport.value()).run();
  }

  private Scenario scenario(String name) {
    for (Scenario scenario : Scenario.values()) {
      if (scenario.name().equalsIgnoreCase(name)) {
        return scenario;
      }
    }
    throw new ParameterException(
        Objects.requireNonNull(spec).commandLine(),
        "no scenario '" + name + "'; the scenarios are " + String.join(", ", new Names()));
  }

  static final class Names implements Iterable<String> {
    @Override
    public Iterator<String> iterator() {
      return Arrays.stream(Scenario.values()).map(Scenario::label).iterator();
    }
  }
}
