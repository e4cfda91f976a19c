package dev.oriel.global.array;

import static java.util.stream.Collectors.joining;

import dev.oriel.Assertion;
import dev.oriel.Client;
import dev.oriel.ErrorClass;
import dev.oriel.Info;
import dev.oriel.RemoteWindow;
import dev.oriel.RmaException;
import dev.oriel.global.support.Publication;
import java.util.Arrays;
import java.util.stream.LongStream;

/** An array as a client has it: the grid is rebuilt from the facts that the ranks published. */
public record PublishedArray(RemoteWindow window, Grid grid, ArrayType type)
    implements ArrayAccess {
  private static final String KIND = "array";

  public static Info describe(ArrayAccess array) {
    Grid grid = array.grid();
    return Publication.describe(
        KIND,
        array.type().numpyName,
        list(Arrays.stream(grid.shape)),
        list(Arrays.stream(grid.counts).asLongStream()),
        list(Arrays.stream(grid.ghosts)));
  }

  public static PublishedArray open(Client client, String name, ArrayType type) {
    return Publication.open(
        client,
        name,
        KIND,
        (window, facts) -> {
          if (!facts[0].equals(type.numpyName)) {
            throw new RmaException(
                ErrorClass.TYPE, "it holds %s, and not %s".formatted(facts[0], type.numpyName));
          }
          int[] counts = numbers(facts[2]).mapToInt(Math::toIntExact).toArray();
          var cuts = new Cuts(counts, numbers(facts[3]).toArray(), new int[0]);
          var grid = new Grid(numbers(facts[1]).toArray(), cuts, window.partCount());
          var _ = window.lockAll(Assertion.NO_CHECK);
          return new PublishedArray(window, grid, type);
        });
  }

  private static String list(LongStream numbers) {
    return numbers.mapToObj(Long::toString).collect(joining(","));
  }

  private static LongStream numbers(String list) {
    return list.isEmpty()
        ? LongStream.empty()
        : Arrays.stream(list.split(",", -1)).mapToLong(Long::parseLong);
  }
}
