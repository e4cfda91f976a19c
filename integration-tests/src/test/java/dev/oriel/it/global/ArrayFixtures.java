package dev.oriel.it.global;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.function.Executable;

/** What the tests of arrays share. */
final class ArrayFixtures {
  private ArrayFixtures() {}

  static long[] at(long... index) {
    return index;
  }

  static void refused(ErrorClass expected, String words, Executable call) {
    RmaException failure = assertThrows(RmaException.class, call);
    assertThat(failure).hasMessageContaining(words);
    assertThat(failure.errorClass()).as(failure.getMessage()).isEqualTo(expected);
  }

  /** Lists the indexes of a patch by rows. */
  static List<long[]> indexes(long[] from, long[] to) {
    List<long[]> all = List.of(from.clone());
    for (int d = 0; d < from.length; d++) {
      var longer = new ArrayList<long[]>();
      for (long[] start : all) {
        for (long i = from[d]; i < to[d]; i++) {
          longer.add(start.clone());
          longer.getLast()[d] = i;
        }
      }
      all = longer;
    }
    return all;
  }
}
