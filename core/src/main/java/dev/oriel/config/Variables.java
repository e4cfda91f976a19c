package dev.oriel.config;

import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;

/** The names of the {@code ORIEL_*} environment variables. */
public final class Variables {
  /** Every variable that any module or script reads. Any other draws a warning. */
  public static final List<String> KNOWN =
      List.of(
          "ORIEL_BUILD",
          "ORIEL_CHECK",
          "ORIEL_CLIENT_LIMIT",
          "ORIEL_CLIENT_LISTEN",
          "ORIEL_CLIENT_LOCK_LIMIT",
          "ORIEL_CLIENT_SECRET",
          "ORIEL_CLIENT_SECRET_FILE",
          "ORIEL_CLIENT_WINDOWS",
          "ORIEL_CONNECT_TIMEOUT",
          "ORIEL_ENCRYPTION",
          "ORIEL_FAILURE_TIMEOUT",
          "ORIEL_INTERFACE",
          "ORIEL_JMX",
          "ORIEL_JOB",
          "ORIEL_JOIN_TIMEOUT",
          "ORIEL_KEEP_BBR",
          "ORIEL_LATE_RESULTS",
          "ORIEL_RANK",
          "ORIEL_RDMA_INTERFACE",
          "ORIEL_RDMA_PROVIDER",
          "ORIEL_RDMA_TRAFFIC_CLASS",
          "ORIEL_RENDEZVOUS",
          "ORIEL_REQUIRE_MAJORITY",
          "ORIEL_SECRET",
          "ORIEL_SECRET_FILE",
          "ORIEL_SHM_DIR",
          "ORIEL_SIZE",
          "ORIEL_TRANSPORT");

  private static final String PREFIX = "ORIEL_";

  /** What Kubernetes tells every pod about a Service whose name starts with "oriel". */
  private static final String SERVICE_LINK = ".*_(SERVICE_(HOST|PORT.*)|PORT(_\\d+_.*)?)";

  private Variables() {}

  /** Returns a copy in which Oriel's names are in upper case, without spaces around them. */
  public static Map<String, String> tidy(Map<String, String> environment) {
    var tidy = new HashMap<String, String>();
    environment.forEach(
        (name, value) -> {
          String proper = name.strip().toUpperCase(Locale.ROOT);
          if (proper.startsWith(PREFIX)) {
            tidy.put(proper, environment.getOrDefault(proper, value));
          } else {
            tidy.put(name, value);
          }
        });
    return tidy;
  }

  /** Returns a warning for each unknown name. None shows a value, which may be the secret. */
  public static List<String> warnings(Map<String, String> variables) {
    boolean inPod = variables.containsKey("KUBERNETES_SERVICE_HOST");
    return variables.keySet().stream()
        .filter(name -> name.startsWith(PREFIX) && !KNOWN.contains(name))
        .filter(name -> !(inPod && Pattern.matches(SERVICE_LINK, name)))
        .sorted()
        .map(name -> name + " is not a setting, and is ignored; the nearest is " + nearest(name))
        .toList();
  }

  private static String nearest(String name) {
    return KNOWN.stream()
        .max(Comparator.comparingDouble(known -> likeness(name, known)))
        .orElseThrow();
  }

  /**
   * Returns the share of letters that two names have in common, in order. Unlike an edit distance,
   * this does not favour the shortest name when a whole word is missing.
   */
  private static double likeness(String first, String second) {
    String a = first.substring(PREFIX.length());
    String b = second.substring(PREFIX.length());
    int[][] common = new int[a.length() + 1][b.length() + 1];
    for (int i = 0; i < a.length(); i++) {
      for (int j = 0; j < b.length(); j++) {
        common[i + 1][j + 1] =
            a.charAt(i) == b.charAt(j)
                ? common[i][j] + 1
                : Math.max(common[i][j + 1], common[i + 1][j]);
      }
    }
    return (double) common[a.length()][b.length()] / (a.length() + b.length());
  }
}
