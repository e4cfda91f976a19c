package dev.oriel.cli.doctor;

import org.jspecify.annotations.Nullable;

/** One line of the report, with the remedy if something is amiss. */
record Finding(String topic, boolean good, String detail, @Nullable String remedy) {
  static Finding good(String topic, String detail) {
    return new Finding(topic, true, detail, null);
  }

  static Finding bad(String topic, String detail, @Nullable String remedy) {
    return new Finding(topic, false, detail, remedy);
  }

  String format() {
    String line = "  %-16s %-3s %s".formatted(topic, good ? "ok" : "no", detail);
    return remedy == null ? line : line + "\n" + " ".repeat(23) + "-> " + remedy;
  }
}
