package dev.oriel.global.support;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import org.jspecify.annotations.Nullable;

/** Checks of any call's arguments. */
public final class Arguments {
  private Arguments() {}

  public static <T> T given(@Nullable T value, String role) {
    if (value == null) {
      throw new RmaException(ErrorClass.ARG, "the " + role + " is null");
    }
    return value;
  }
}
