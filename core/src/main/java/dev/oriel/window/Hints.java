package dev.oriel.window;

import dev.oriel.Info;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Which hints a window accepts, and the form in which it reports them (I1 to I3). */
public final class Hints {
  static final String NO_LOCKS = "no_locks";
  static final String NO_POISON = "oriel_no_poison";
  private static final String ALIGNMENT = "mpi_minimum_memory_alignment";
  static final String NONCONTIGUOUS = "alloc_shared_noncontig";
  private static final Set<String> FIXED_AT_CREATION =
      Set.of(ALIGNMENT, NONCONTIGUOUS, NO_POISON, "same_size", "same_disp_unit");
  private static final List<String> ORDERINGS = List.of("rar", "raw", "war", "waw");
  private static final int MIN_ALIGNMENT = 64;

  private static final Info DEFAULTS =
      Info.of(NO_LOCKS, "false")
          .with("accumulate_ordering", String.join(",", ORDERINGS))
          .with("accumulate_ops", "same_op_no_op")
          .with("mpi_accumulate_granularity", "0")
          .with("same_size", "false")
          .with("same_disp_unit", "false")
          .with(NONCONTIGUOUS, "false");

  private Hints() {}

  static Info atCreation(Info given, boolean sharedWindow) {
    Info hints = merge(DEFAULTS, given, Set.of());
    // Each rank maps a shared window at a page of the kernel's choice.
    return sharedWindow && alignment(hints) > WindowMemory.PAGE
        ? merge(DEFAULTS, given, Set.of(ALIGNMENT))
        : hints;
  }

  public static Info updated(Info current, Info given) {
    return merge(current, given, FIXED_AT_CREATION);
  }

  static boolean isSet(Info hints, String key) {
    return hints.get(key).orElse("false").equals("true");
  }

  static long alignment(Info hints) {
    return Math.max(MIN_ALIGNMENT, hints.get(ALIGNMENT).map(Long::parseLong).orElse(0L));
  }

  private static Info merge(Info current, Info given, Set<String> ignored) {
    for (var hint : given.asMap().entrySet()) {
      String key = hint.getKey().strip();
      String value = canonical(key, hint.getValue().strip().toLowerCase(Locale.ROOT));
      if (value != null && !ignored.contains(key)) {
        current = current.with(key, value);
      }
    }
    return current;
  }

  /** Returns null for an unknown key or a bad value. */
  private static @Nullable String canonical(String key, String value) {
    boolean isNumber = value.matches("\\d{1,9}");
    return switch (key) {
      case NO_LOCKS, NO_POISON, NONCONTIGUOUS, "same_size", "same_disp_unit" ->
          value.matches("true|false") ? value : null;
      case "accumulate_ops" -> value.matches("same_op(_no_op)?") ? value : null;
      case "accumulate_ordering" -> value.equals("none") ? value : orderings(value);
      case "mpi_accumulate_granularity" -> isNumber ? Integer.valueOf(value).toString() : null;
      case ALIGNMENT ->
          isNumber && Integer.bitCount(Integer.parseInt(value)) == 1
              ? Integer.valueOf(value).toString()
              : null;
      default -> null;
    };
  }

  private static @Nullable String orderings(String value) {
    List<String> given = Arrays.stream(value.split(",", -1)).map(String::strip).toList();
    return ORDERINGS.containsAll(given)
        ? ORDERINGS.stream().filter(given::contains).collect(Collectors.joining(","))
        : null;
  }
}
