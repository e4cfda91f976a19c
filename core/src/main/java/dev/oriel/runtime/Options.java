package dev.oriel.runtime;

import dev.oriel.ErrorClass;
import dev.oriel.Interceptor;
import dev.oriel.RmaException;
import dev.oriel.bootstrap.Launch;
import dev.oriel.bootstrap.Variables;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/** What a builder has been told, in the form of the variables that it overrides. */
public final class Options {
  private final Map<String, String> overrides = new HashMap<>();
  private final List<Interceptor> interceptors = new ArrayList<>();

  public void set(String variable, @Nullable Object value) {
    if (value == null) {
      throw new RmaException(ErrorClass.ARG, "the value for " + variable + " is null");
    }
    overrides.put(
        variable,
        value instanceof Duration time
            ? Math.min(time.toSeconds(), 999_999_999) + ".%03d".formatted(time.toMillisPart())
            : value.toString());
  }

  public void add(@Nullable Interceptor interceptor) {
    if (interceptor == null) {
      throw new RmaException(ErrorClass.ARG, "the interceptor is null");
    }
    interceptors.add(interceptor);
  }

  public static OptionalInt launchedSize() {
    return Launch.size(Variables.tidy(System.getenv()));
  }

  /** Returns the environment with the overrides applied, and warns of names that mean nothing. */
  Map<String, String> variables() {
    var variables = Variables.tidy(System.getenv());
    for (String warning : Variables.warnings(variables)) {
      Log.warn(warning);
    }
    variables.putAll(overrides);
    return variables;
  }

  List<Interceptor> interceptors() {
    return List.copyOf(interceptors);
  }
}
