package dev.oriel.cli.bench;

import java.util.Locale;

/** How results are printed. */
enum Format {
  TABLE,
  CSV;

  String header() {
    return line("scenario", "value", "unit");
  }

  String row(Scenario scenario, double secondsPerStep) {
    String value = String.format(Locale.ROOT, "%.4g", scenario.unit.of(secondsPerStep));
    return line(scenario.label(), value, scenario.unit.symbol);
  }

  private String line(String name, String value, String unit) {
    return this == CSV
        ? String.join(",", name, value, unit)
        : String.format(Locale.ROOT, "%-22s%10s  %s", name, value, unit);
  }
}
