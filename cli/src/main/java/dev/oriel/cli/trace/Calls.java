package dev.oriel.cli.trace;

import static dev.oriel.cli.trace.Event.NONE;

import dev.oriel.Atomics;
import dev.oriel.Collectives;
import dev.oriel.Communicator;
import dev.oriel.Datatype;
import dev.oriel.Interceptor.Call;
import dev.oriel.Messages;
import dev.oriel.NonblockingCollectives;
import dev.oriel.Request;
import dev.oriel.Signals;
import dev.oriel.Synchronization;
import dev.oriel.Transactions;
import dev.oriel.Transfers;
import dev.oriel.cli.trace.Event.Kind;
import java.lang.foreign.MemorySegment;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** What a trace says about each call of the API. */
final class Calls {
  private static final Set<String> QUERIES =
      Set.of(
          "rank",
          "size",
          "group",
          "memory",
          "newTransaction",
          "partCount",
          "clientAddress",
          "byteSize",
          "displacementUnit",
          "sharedQuery",
          "name",
          "info",
          "attribute",
          "hasAttribute",
          "errorHandler",
          "handle",
          "failedRanks",
          "liveRanks",
          "isActive",
          "status",
          "sync");

  private static final Set<String> ONE_SIDED =
      namesIn(Transfers.class, Atomics.class, Transactions.class, Signals.class);

  /** Their first {@code int} is a rank. */
  private static final Set<String> ADDRESSED =
      namesIn(
          Synchronization.class,
          Signals.class,
          Messages.class,
          Collectives.class,
          NonblockingCollectives.class);

  /** They return a request at once. */
  private static final Set<String> STARTS =
      Arrays.stream(Communicator.class.getMethods())
          .filter(method -> method.getReturnType() == Request.class)
          .map(Method::getName)
          .collect(Collectors.toUnmodifiableSet());

  private static final Set<String> OTHER_COLLECTIVES =
      Set.of(
          "allocateWindow",
          "allocateSharedWindow",
          "createWindow",
          "createDynamicWindow",
          "dup",
          "split",
          "splitByHost",
          "create",
          "shrink",
          "agree",
          "replaceFailed",
          "grow",
          "setInfo",
          "publish",
          "publishReadOnly",
          "free");

  private Calls() {}

  private static Set<String> namesIn(Class<?>... types) {
    return Arrays.stream(types)
        .flatMap(type -> Arrays.stream(type.getMethods()))
        .map(Method::getName)
        .collect(Collectors.toUnmodifiableSet());
  }

  /** Returns whether a call only looks at this rank's state, and would crowd out the others. */
  static boolean isQuery(Call call) {
    return QUERIES.contains(call.name());
  }

  /** Returns whether a call was a poll that found nothing. A loop makes millions of those. */
  static boolean foundNothing(Call call, @Nullable Object result) {
    return (call.name().startsWith("test") || call.name().endsWith("probe"))
        && switch (result) {
          case Boolean found -> !found;
          case Optional<?> found -> found.isEmpty();
          case OptionalInt found -> found.isEmpty();
          case int[] found -> found.length == 0;
          case null, default -> false;
        };
  }

  static Event describe(Call call) {
    String name = call.name();
    List<@Nullable Object> arguments = call.arguments();
    String subject = subject(call.receiver());
    if (ONE_SIDED.contains(name) && !name.startsWith("await")) {
      long displacement = arguments.size() > 1 && arguments.get(1) instanceof Long at ? at : NONE;
      return new Event(
          Kind.OPERATION, name, subject, rank(arguments), displacement, bytesOfOperation(call));
    } else if (ADDRESSED.contains(name)) {
      Kind kind = STARTS.contains(name) ? Kind.OPERATION : Kind.WAIT;
      return new Event(kind, name, subject, rank(arguments), NONE, bufferBytes(arguments));
    }
    boolean waits =
        name.startsWith("await") || name.startsWith("test") || OTHER_COLLECTIVES.contains(name);
    return new Event(waits ? Kind.WAIT : Kind.CALL, name, subject, NONE);
  }

  /** Uses {@code toString}, because a call of {@code name} could fail and run the error handler. */
  private static String subject(Object receiver) {
    if (receiver instanceof List<?> requests) {
      return requests.size() == 1 ? subject(requests.getFirst()) : requests.size() + " requests";
    }
    String text = receiver.toString();
    int ownRank = text.lastIndexOf(" at rank ");
    return ownRank < 0 ? "" : text.substring(0, ownRank);
  }

  private static int rank(List<@Nullable Object> arguments) {
    for (Object argument : arguments) {
      if (argument instanceof Integer rank) {
        return rank;
      }
    }
    return NONE;
  }

  private static long bytesOfOperation(Call call) {
    List<@Nullable Object> arguments = call.arguments();
    if (arguments.size() > 2 && arguments.get(2) instanceof Datatype targetType) {
      return targetType.size();
    }
    long bytes = bufferBytes(arguments);
    return bytes != NONE ? bytes : call.name().endsWith("Int") ? Integer.BYTES : Long.BYTES;
  }

  private static long bufferBytes(List<@Nullable Object> arguments) {
    for (Object argument : arguments) {
      long bytes =
          switch (argument) {
            case MemorySegment segment -> segment.byteSize();
            case byte[] array -> array.length;
            case short[] array -> 2L * array.length;
            case char[] array -> 2L * array.length;
            case int[] array -> 4L * array.length;
            case float[] array -> 4L * array.length;
            case long[] array -> 8L * array.length;
            case double[] array -> 8L * array.length;
            case null, default -> NONE;
          };
      if (bytes != NONE) {
        return bytes;
      }
    }
    return NONE;
  }
}
