package dev.oriel.config;

import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How a rank serves clients, if it has been asked to.
 *
 * @param lastPort the end of the range of ports for one host's ranks, or 0 if only the first is set
 * @param awaited the names that must be published before it listens
 */
public record ServiceSettings(
    Secret secret,
    HostPort address,
    int lastPort,
    Set<String> awaited,
    int maxClients,
    Duration lockLimit) {

  private static final String LISTEN = "ORIEL_CLIENT_LISTEN";
  private static final String ADDRESS = "the address for clients";
  private static final Pattern RANGE = Pattern.compile("(.*:\\s*\\d+)\\s*-\\s*(\\d+)");

  static @Nullable ServiceSettings of(Map<String, String> variables, Secret jobs) {
    String listen = Settings.value(variables, LISTEN);
    ServiceSettings settings = listen == null ? null : of(listen, variables);
    if (settings != null && settings.secret.accepts(jobs.prove(LISTEN), LISTEN)) {
      throw Settings.invalid(
          "ORIEL_CLIENT_SECRET is the same as ORIEL_SECRET, which would let clients join as ranks");
    }
    return settings;
  }

  /** Reads the variables other than the address. */
  public static ServiceSettings of(String listen, Map<String, String> variables) {
    Secret secret = Settings.givenSecret(variables, "ORIEL_CLIENT_SECRET");
    if (secret == null) {
      throw Settings.invalid(
          "to listen for clients at "
              + listen
              + ", set ORIEL_CLIENT_SECRET or ORIEL_CLIENT_SECRET_FILE");
    }

    var range = RANGE.matcher(listen);
    HostPort address =
        HostPort.parse(ADDRESS, range.matches() ? range.group(1) : listen, range.matches() ? 1 : 0);
    String limit = Settings.value(variables, "ORIEL_CLIENT_LIMIT");
    return new ServiceSettings(
        secret,
        address,
        range.matches()
            ? Settings.number("the last port in " + ADDRESS, range.group(2), address.port(), 65535)
            : 0,
        Stream.of(variables.getOrDefault("ORIEL_CLIENT_WINDOWS", "").split(",", -1))
            .map(String::strip)
            .filter(name -> !name.isEmpty())
            .collect(Collectors.toUnmodifiableSet()),
        limit == null ? 2048 : Settings.number("ORIEL_CLIENT_LIMIT", limit, 1, 1 << 20),
        Settings.duration(variables, "ORIEL_CLIENT_LOCK_LIMIT", Duration.ofSeconds(10)));
  }
}
