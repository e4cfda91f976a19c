package dev.oriel.runtime;

import dev.oriel.ErrorClass;
import dev.oriel.Interceptor;
import dev.oriel.RmaException;
import dev.oriel.config.Claims;
import dev.oriel.config.Gathered;
import dev.oriel.config.Launch;
import dev.oriel.config.Settings;
import dev.oriel.config.Variables;
import dev.oriel.spi.Log;
import dev.oriel.support.Checks;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What a builder has been told, in the form of the variables that it overrides. */
public final class Options {
  /** The variables that a rank does not need in order to find the others. */
  private static final String TUNING = "ORIEL_(?!(RANK|SIZE|RENDEZVOUS|SECRET|SECRET_FILE|JOB)$).*";

  private final Map<String, String> overrides = new HashMap<>();
  private final List<Interceptor> interceptors = new ArrayList<>();
  private @Nullable Supplier<Gathered> meeting;

  public void set(String variable, @Nullable Object value) {
    Object given = Checks.given(value, ErrorClass.ARG, "value for " + variable);

    overrides.put(
        variable,
        given instanceof Duration time
            ? Math.min(time.toSeconds(), 999_999_999) + ".%03d".formatted(time.toMillisPart())
            : given.toString());
  }

  public void add(@Nullable Interceptor interceptor) {
    interceptors.add(Checks.given(interceptor, ErrorClass.ARG, "interceptor"));
  }

  public void bootstrap(int rank, int size, @Nullable Function<String, String[]> allGather) {
    var given = Checks.given(allGather, ErrorClass.ARG, "allGather");
    meeting = () -> new Gathered(rank, size, given);
  }

  public static OptionalInt launchedSize() {
    return Launch.size(Variables.tidy(System.getenv()));
  }

  /**
   * Returns this process's settings as a rank, or throws why it cannot be one, after an {@code
   * excuse} to the others.
   */
  Settings settings(BiConsumer<Settings, RmaException> excuse) {
    var variables = variables();
    if (meeting != null) {
      return meeting.get().settings(variables);
    }
    var essentials = new HashMap<>(variables);
    essentials.keySet().removeIf(name -> name.matches(TUNING));
    Settings place = Launch.settings(essentials);
    boolean inherited =
        !overrides.containsKey("ORIEL_RANK") && !overrides.containsKey("ORIEL_RENDEZVOUS");
    if (inherited && !Claims.claim(place)) {
      if (place.size() > 1) {
        throw new RmaException(
            ErrorClass.ARG,
            ("another process on this host, perhaps this one's parent, is already rank %d of the job at %s;"
                    + " for a job of its own, start this one with 'oriel run', or with ORIEL_RANK=0 and ORIEL_SIZE=1")
                .formatted(place.rank(), place.rendezvous()));
      }
      variables.remove("ORIEL_RENDEZVOUS");
    }
    try {
      return Launch.settings(variables);
    } catch (RmaException e) {
      excuse.accept(place, e);
      throw e;
    }
  }

  /** Returns the environment with the overrides applied, and warns of names that mean nothing. */
  Map<String, String> variables() {
    var variables = Variables.tidy(System.getenv());
    for (String warning : Variables.warnings(variables)) {
      Log.warnNow(warning);
    }
    variables.putAll(overrides);
    return variables;
  }

  List<Interceptor> interceptors() {
    return List.copyOf(interceptors);
  }
}
