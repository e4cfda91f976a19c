package dev.oriel.global;

import static java.util.stream.Collectors.joining;

import dev.oriel.Client;
import dev.oriel.ErrorClass;
import dev.oriel.Info;
import dev.oriel.RemoteWindow;
import dev.oriel.RmaException;
import java.util.Arrays;
import java.util.function.BiFunction;

/** What is published with the window of a map or a queue, for a client to find its way there. */
final class Publication {
  private static final String PREFIX = "oriel_global_";

  private Publication() {}

  static Info describe(String kind, Object... facts) {
    return Info.EMPTY.with(
        PREFIX + kind, Arrays.stream(facts).map(Object::toString).collect(joining(" ")));
  }

  /** Opens a window, and gives it and its facts to a constructor. If that throws, it is closed. */
  static <T> T open(
      Client client, String name, String kind, BiFunction<RemoteWindow, String[], T> constructor) {
    RemoteWindow window = ArrayChecks.given(client, "client").open(name);
    try {
      String facts =
          window
              .info()
              .get(PREFIX + kind)
              .orElseThrow(() -> new RmaException(ErrorClass.TYPE, "it is something else"));
      return constructor.apply(window, facts.split(" ", -1));
    } catch (RmaException e) {
      window.close();
      throw new RmaException(
          e.errorClass(), "cannot open \"%s\" as a %s: %s".formatted(name, kind, e.getMessage()));
    }
  }
}
