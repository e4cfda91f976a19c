package dev.oriel.facade;

import dev.oriel.ErrorClass;
import dev.oriel.Request;
import dev.oriel.RmaException;
import dev.oriel.request.PendingRequest;
import dev.oriel.request.RequestSet;
import dev.oriel.support.Checks;
import java.util.Collections;
import java.util.List;
import java.util.OptionalInt;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The static calls of {@link Request}, each made through its requests' interceptors. */
public final class RequestCalls {
  private RequestCalls() {}

  public static Request allOf(Request[] given) {
    Request all = new RequestSet(unwrap(given)).combined();
    Interception interception = Interception.of(given[0]);
    return interception == null ? all : interception.wrap(Request.class, all);
  }

  public static void awaitAll(Request[] given) {
    call(
        "awaitAll",
        given,
        set -> {
          set.awaitAll();
          return null;
        });
  }

  public static boolean testAll(Request[] given) {
    return call("testAll", given, RequestSet::testAll);
  }

  public static OptionalInt any(String name, Request[] given, boolean waits) {
    return call(name, given, set -> set.collect(1, waits).findFirst());
  }

  public static int[] some(String name, Request[] given, boolean waits) {
    return call(name, given, set -> set.collect(Integer.MAX_VALUE, waits).toArray());
  }

  @SuppressWarnings({"unchecked", "NullAway"}) // An interceptor returns the call's result.
  private static <T extends @Nullable Object> T call(
      String name, Request[] given, Function<RequestSet, T> body) {
    PendingRequest[] requests = unwrap(given);
    var set = new RequestSet(requests);
    Interception interception = given.length == 0 ? null : Interception.of(given[0]);
    return interception == null
        ? body.apply(set)
        : (T)
            interception.run(
                name, List.of(requests), Collections.emptyList(), () -> body.apply(set));
  }

  private static PendingRequest[] unwrap(Request[] given) {
    var requests =
        new PendingRequest[Checks.given(given, ErrorClass.REQUEST, "array of requests").length];
    for (int i = 0; i < requests.length; i++) {
      Object behind = given[i] instanceof PendingRequest ? given[i] : Interception.unwrap(given[i]);
      if (!(behind instanceof PendingRequest request)) {
        throw new RmaException(ErrorClass.REQUEST, "request " + i + " is null, or not Oriel's");
      }
      requests[i] = request;
    }
    return requests;
  }
}
