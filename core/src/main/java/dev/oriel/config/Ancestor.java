package dev.oriel.config;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A process above this one, as far as this user may see it.
 *
 * @param variables those with which it was started
 */
record Ancestor(long pid, String name, List<String> arguments, Map<String, String> variables) {
  /** This process's parent, that one's parent, and so on. Each is read when it is asked for. */
  static final Iterable<Ancestor> ALL =
      () ->
          Stream.iterate(
                  ProcessHandle.current().parent(), Optional::isPresent, up -> up.get().parent())
              .map(process -> of(process.orElseThrow()))
              .iterator();

  private static Ancestor of(ProcessHandle process) {
    var variables = new HashMap<String, String>();
    for (String entry : read(process, "environ").split("\0", -1)) {
      String[] parts = entry.split("=", 2);
      variables.put(parts[0], parts[parts.length - 1]);
    }
    ProcessHandle.Info info = process.info();
    // Another user's process, such as Slurm's daemon, shows its name but not its command.
    String name = info.command().orElseGet(() -> read(process, "comm").strip());
    return new Ancestor(
        process.pid(),
        name.substring(name.lastIndexOf('/') + 1),
        info.arguments().map(List::of).orElse(List.of()),
        variables);
  }

  private static String read(ProcessHandle process, String file) {
    try {
      return Files.readString(Path.of("/proc/" + process.pid(), file), ISO_8859_1);
    } catch (IOException _) {
      return "";
    }
  }
}
