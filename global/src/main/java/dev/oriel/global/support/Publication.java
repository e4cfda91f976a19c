package dev.oriel.global.support;

import static java.util.stream.Collectors.joining;

import dev.oriel.Client;
import dev.oriel.ErrorClass;
import dev.oriel.Info;
import dev.oriel.RemoteWindow;
import dev.oriel.RmaException;
import java.util.Arrays;
import java.util.function.BiFunction;

/** What is published with a window, for a client to find its way there. No fact has a space. */
public final class Publication {
  /** The name of any codec that may write or read any bytes. */
  public static final String ANY_CODEC = "other";

  private static final String PREFIX = "oriel_global_";

  private Publication() {}

  public static Info describe(String kind, Object... facts) {
    return Info.EMPTY.with(
        PREFIX + kind, Arrays.stream(facts).map(Object::toString).collect(joining(" ")));
  }

  /** Refuses a codec that is sure to misread what another has written. */
  public static void checkCodec(String reader, String writer, String role) {
    if (!reader.equals(writer) && !reader.equals(ANY_CODEC) && !writer.equals(ANY_CODEC)) {
      throw new RmaException(
          ErrorClass.TYPE, "its %s have Codec.%s, not Codec.%s".formatted(role, writer, reader));
    }
  }

  /** Opens a window, and gives it and its facts to a constructor. If that throws, it is closed. */
  public static <T> T open(
      Client client, String name, String kind, BiFunction<RemoteWindow, String[], T> constructor) {
    RemoteWindow window = Arguments.given(client, "client").open(name);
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
          e.errorClass(), "cannot open the %s \"%s\": %s".formatted(kind, name, e.getMessage()));
    }
  }
}
