package dev.oriel.runtime;

import java.lang.System.Logger;
import java.lang.System.Logger.Level;

/** The logger {@code dev.oriel}, looked up on first use because that slows start-up. */
final class Log {
  private static final Logger LOGGER = System.getLogger("dev.oriel");

  private Log() {}

  static void warn(String message) {
    LOGGER.log(Level.WARNING, message);
  }

  static void warn(String message, Throwable cause) {
    LOGGER.log(Level.WARNING, message, cause);
  }
}
