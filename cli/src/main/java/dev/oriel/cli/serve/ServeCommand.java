package dev.oriel.cli.serve;

import dev.oriel.RmaException;
import dev.oriel.cli.launch.JobOptions;
import dev.oriel.cli.launch.LaunchException;
import dev.oriel.config.ServiceSettings;
import dev.oriel.config.Variables;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code oriel serve}: runs {@link ServeRank} as a new job on this host, or in a launcher's. */
@Command(
    name = "serve",
    description = "Serves windows to clients that know ORIEL_CLIENT_SECRET, until it is ended.",
    sortOptions = false,
    sortSynopsis = false)
public final class ServeCommand implements Callable<Integer> {
  @Mixin JobOptions job = new JobOptions();

  @Option(
      names = "--listen",
      required = true,
      paramLabel = "HOST:PORT",
      description =
          "Where clients connect. A host's other ranks take any free ports, or those of a range HOST:FIRST-LAST.")
  String listen = "";

  @Option(
      names = "--window",
      required = true,
      arity = "1..*",
      paramLabel = "NAME=SIZE",
      converter = WindowSpec.Converter.class,
      description = "A window of SIZE on each rank, such as table=64MiB. It starts as zeros.")
  List<WindowSpec> windows = new ArrayList<>();

  @Override
  public Integer call() throws InterruptedException {
    var names = new HashSet<String>();
    for (WindowSpec window : windows) {
      if (!names.add(window.name())) {
        throw new LaunchException("two windows are called '" + window.name() + "'");
      }
    }
    if (job.joins()) {
      return job.join(builder -> ServeRank.run(builder, listen, windows));
    }
    try {
      // Here a mistake is reported once, and not by every rank.
      ServiceSettings.of(listen, Variables.tidy(System.getenv()));
    } catch (RmaException e) {
      throw new LaunchException(String.valueOf(e.getMessage()));
    }
    List<String> arguments = new ArrayList<>(List.of(listen));
    windows.forEach(window -> arguments.add(window.toString()));
    return job.launcher(ServeRank.class, arguments).keepGoing(true).reportsOwnErrors().run();
  }
}
