package dev.oriel.it.property;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** Steps for a rank to take in order, each with a line that describes it. */
final class Script {
  private record Step(String text, Consumer<Rank> action) {}

  private final String name;
  private final List<Step> steps = new ArrayList<>();

  Script(String name) {
    this.name = name;
  }

  void add(String text, Consumer<Rank> action) {
    steps.add(new Step(text, action));
  }

  void run(Rank rank) {
    for (int i = 0; i < steps.size(); i++) {
      rank.step = "step " + i + " of " + name + ", " + steps.get(i).text;
      steps.get(i).action.accept(rank);
    }
  }

  @Override
  public String toString() {
    var listing = new StringBuilder(name).append(":\n");
    for (int i = 0; i < steps.size(); i++) {
      listing.append("%5d  %s\n".formatted(i, steps.get(i).text));
    }
    return listing.toString();
  }
}
