package dev.oriel.cli.bench;

/** What a scenario's time for one step is reported as. */
enum Unit {
  LATENCY("us"),
  RATE("Mop/s"),
  BANDWIDTH("GB/s");

  final String symbol;

  Unit(String symbol) {
    this.symbol = symbol;
  }

  double of(double secondsPerStep) {
    return switch (this) {
      case LATENCY -> secondsPerStep * 1e6;
      case RATE -> Fixture.BURST / 1e6 / secondsPerStep;
      case BANDWIDTH -> Fixture.WINDOW_BYTES / 1e9 / secondsPerStep;
    };
  }
}
