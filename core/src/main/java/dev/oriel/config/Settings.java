package dev.oriel.config;

import dev.oriel.Encryption;
import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.Transport;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One rank's settings, checked.
 *
 * @param restarted whether the launcher has started the job anew after a failure
 */
public record Settings(
    int rank,
    int size,
    Rendezvous rendezvous,
    Secret secret,
    @Nullable InterfaceChoice networkInterface,
    String job,
    boolean restarted,
    Transport transport,
    Encryption encryption,
    Map<String, String> transportVariables,
    Duration joinTimeout,
    Duration failureTimeout,
    boolean requireMajority,
    Path sharedMemoryFolder,
    boolean jmx,
    boolean check,
    boolean lateResults,
    @Nullable ServiceSettings service) {

  static final int MAX_SIZE = 1 << 16;

  private static final int MAX_JOB_CHARS = 256;
  private static final Pattern DURATION = Pattern.compile("(\\d{1,9}(?:\\.\\d+)?)\\s*(ms|s|m|h|)");

  /**
   * Reads {@code ORIEL_*} variables.
   *
   * @param meetingPlace where the ranks meet, or null to read that from the variables too
   */
  public static Settings of(Map<String, String> variables, @Nullable Rendezvous meetingPlace) {
    String rank = value(variables, "ORIEL_RANK");
    String size = value(variables, "ORIEL_SIZE");
    if ((rank == null) != (size == null) && !"1".equals(size)) {
      throw invalid("set both ORIEL_RANK and ORIEL_SIZE, or neither for a job of one rank");
    }
    int ranks = size == null ? 1 : number("ORIEL_SIZE", size, 1, MAX_SIZE);
    String job = variables.getOrDefault("ORIEL_JOB", "").strip();
    if (job.length() > MAX_JOB_CHARS) {
      throw invalid("ORIEL_JOB is longer than " + MAX_JOB_CHARS + " characters");
    }
    int own = rank == null ? 0 : number("ORIEL_RANK", rank, 0, ranks - 1);
    String folder = value(variables, "ORIEL_SHM_DIR");
    Rendezvous rendezvous = meetingPlace != null ? meetingPlace : rendezvous(variables, ranks);
    // Each attempt is a job of its own, which a rank left from the one before cannot join.
    String restarts = value(variables, "TORCHELASTIC_RESTART_COUNT");
    int restart =
        restarts == null ? 0 : number("TORCHELASTIC_RESTART_COUNT", restarts, 0, Integer.MAX_VALUE);
    // Checked ranks make more collective calls, so they too refuse any others.
    boolean check = flag(variables, "ORIEL_CHECK", false);
    String checked = check ? " with ORIEL_CHECK" : "";
    Secret secret = secret(variables, rendezvous);
    return new Settings(
        own,
        ranks,
        rendezvous,
        secret,
        InterfaceChoice.parse(value(variables, "ORIEL_INTERFACE")),
        (job + (restart == 0 ? "" : " restart " + restart) + checked).strip(),
        restart > 0,
        transport(variables, own),
        encryption(variables),
        transportVariables(variables),
        duration(variables, "ORIEL_JOIN_TIMEOUT", Duration.ofMinutes(2)),
        duration(variables, "ORIEL_FAILURE_TIMEOUT", Duration.ofSeconds(30)),
        flag(variables, "ORIEL_REQUIRE_MAJORITY", true),
        Path.of(folder == null ? "/dev/shm" : folder),
        flag(variables, "ORIEL_JMX", false),
        check,
        flag(variables, "ORIEL_LATE_RESULTS", false),
        ServiceSettings.of(variables, secret));
  }

  /**
   * Returns a client's: those of a job of one, with the clients' secret and the time to connect.
   */
  public static Settings ofClient(Map<String, String> variables) {
    Secret secret = givenSecret(variables, "ORIEL_CLIENT_SECRET");
    if (secret == null) {
      throw invalid(
          "a client needs the service's secret: set ORIEL_CLIENT_SECRET or ORIEL_CLIENT_SECRET_FILE");
    }
    var used = new HashMap<>(variables);
    used.keySet().retainAll(Set.of("ORIEL_ENCRYPTION", "ORIEL_FAILURE_TIMEOUT", "ORIEL_KEEP_BBR"));
    Duration connectTimeout = duration(variables, "ORIEL_CONNECT_TIMEOUT", Duration.ofSeconds(5));
    used.put(
        "ORIEL_JOIN_TIMEOUT",
        connectTimeout.toMillis() / 1000 + ".%03d".formatted(connectTimeout.toMillisPart()));
    return of(used, new Rendezvous.InMemory(new AtomicReference<>(), secret));
  }

  /** Returns settings with which a rank that cannot join can still tell the others so. */
  public Settings forExcuse(Duration limit) {
    return new Settings(
        rank,
        size,
        rendezvous,
        secret,
        null,
        job,
        restarted,
        Transport.TCP,
        encryption,
        Map.of(),
        limit,
        failureTimeout,
        requireMajority,
        sharedMemoryFolder,
        false,
        false,
        false,
        null);
  }

  private static boolean flag(Map<String, String> variables, String name, boolean fallback) {
    String text = value(variables, name);
    return switch (text == null ? Boolean.toString(fallback) : text.toLowerCase(Locale.ROOT)) {
      case "true", "on", "yes", "1" -> true;
      case "false", "off", "no", "0" -> false;
      default -> throw invalid(name + " is '" + text + "', but must be true or false");
    };
  }

  private static Rendezvous rendezvous(Map<String, String> variables, int size) {
    String text = value(variables, "ORIEL_RENDEZVOUS");
    if (text == null && size > 1) {
      throw invalid(
          "a job of " + size + " ranks needs ORIEL_RENDEZVOUS: rank 0's HOST:PORT, or file:PATH");
    }
    return text == null ? Rendezvous.inMemory() : Rendezvous.parse(text, false);
  }

  public static Secret secret(Map<String, String> variables, Rendezvous rendezvous) {
    Secret given = givenSecret(variables, "ORIEL_SECRET");
    return given != null ? given : rendezvous.supplySecret(variables);
  }

  /** Returns the secret in a variable, or else in the file that its {@code _FILE} names. */
  static @Nullable Secret givenSecret(Map<String, String> variables, String name) {
    String secret = value(variables, name);
    String file = value(variables, name + "_FILE");
    if (secret != null || file == null) {
      return secret == null ? null : new Secret(secret);
    }
    try {
      // An editor may have added a byte-order mark and a line end.
      secret = Files.readString(Path.of(file)).replace("\uFEFF", "").strip();
    } catch (IOException | InvalidPathException e) {
      throw invalid(name + "_FILE cannot be read as UTF-8 text: " + e);
    }
    if (secret.isEmpty()) {
      throw invalid(name + "_FILE names an empty file: " + file);
    }
    return new Secret(secret);
  }

  public static Encryption encryption(Map<String, String> variables) {
    String text = value(variables, "ORIEL_ENCRYPTION");
    try {
      return text == null ? Encryption.AUTO : Encryption.valueOf(text.toUpperCase(Locale.ROOT));
    } catch (IllegalArgumentException _) {
      throw invalid("ORIEL_ENCRYPTION is '" + text + "', but must be auto, always or never");
    }
  }

  private static Transport transport(Map<String, String> variables, int rank) {
    String names = value(variables, "ORIEL_TRANSPORT");
    if (names == null) {
      return Transport.AUTO;
    }
    var inTurn = Arrays.stream(names.split(",", -1)).map(Settings::transport).toList();
    return inTurn.get(rank % inTurn.size());
  }

  private static Transport transport(String name) {
    try {
      return Transport.valueOf(name.strip().toUpperCase(Locale.ROOT));
    } catch (IllegalArgumentException _) {
      String known = Arrays.toString(Transport.values()).toLowerCase(Locale.ROOT);
      throw invalid("ORIEL_TRANSPORT is '" + name + "', but must be one of " + known);
    }
  }

  /** Returns the variables that a transport checks for itself, and so never the secret. */
  private static Map<String, String> transportVariables(Map<String, String> variables) {
    var chosen = new HashMap<>(variables);
    chosen.keySet().removeIf(name -> !name.startsWith("ORIEL_RDMA_"));
    String trafficClass = value(variables, "ORIEL_RDMA_TRAFFIC_CLASS");
    if (trafficClass != null) {
      number("ORIEL_RDMA_TRAFFIC_CLASS", trafficClass, 0, 255);
    }
    chosen.put("ORIEL_KEEP_BBR", Boolean.toString(flag(variables, "ORIEL_KEEP_BBR", false)));
    return Map.copyOf(chosen);
  }

  static Duration duration(Map<String, String> variables, String name, Duration fallback) {
    String text = value(variables, name);
    if (text == null) {
      return fallback;
    }
    var parts = DURATION.matcher(text.toLowerCase(Locale.ROOT));
    double millis = 0;
    if (parts.matches()) {
      int unit =
          switch (parts.group(2)) {
            case "ms" -> 1;
            case "m" -> 60_000;
            case "h" -> 3_600_000;
            default -> 1000;
          };
      millis = Double.parseDouble(parts.group(1)) * unit;
    }
    if (millis < 1) {
      throw invalid(
          name + " is '" + text + "', but must be a positive time such as 500ms, 30s or 2m");
    }
    // Decades are as good as for ever, and keep sums of nanoseconds from overflowing.
    return Duration.ofMillis((long) Math.min(millis, 1e12));
  }

  static int number(String name, String text, int min, int max) {
    try {
      int number = Integer.parseInt(text);
      if (number >= min && number <= max) {
        return number;
      }
    } catch (NumberFormatException _) {
      // Reported below, like a number out of range.
    }
    throw invalid("%s is '%s', but must be a number from %d to %d".formatted(name, text, min, max));
  }

  static @Nullable String value(Map<String, String> variables, String name) {
    String value = variables.get(name);
    return value == null || value.isBlank() ? null : value.strip();
  }

  public static RmaException invalid(String message) {
    return new RmaException(ErrorClass.ARG, message);
  }
}
