package dev.oriel.runtime;

import dev.oriel.ErrorClass;
import dev.oriel.Interceptor;
import dev.oriel.RmaException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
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

  /** Returns the environment with the overrides applied. */
  Map<String, String> variables() {
    var variables = new HashMap<>(System.getenv());
    variables.putAll(overrides);
    return variables;
  }

  List<Interceptor> interceptors() {
    return List.copyOf(interceptors);
  }
}
