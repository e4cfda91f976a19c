package dev.oriel.cli.trace;

import static dev.oriel.cli.trace.Event.NONE;

import dev.oriel.Assertion;
import dev.oriel.Communicator;
import dev.oriel.Epoch;
import dev.oriel.Interceptor.Call;
import dev.oriel.LockType;
import dev.oriel.Window;
import dev.oriel.cli.trace.Event.Kind;
import dev.oriel.cli.trace.Journal.Begun;
import java.util.Arrays;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Follows a process's epochs from the calls that succeed. An epoch lasts from the return of the
 * call that opens it to the return of the one that ends it, on whatever thread.
 */
final class OpenEpochs {
  /** An epoch is known by the call that would end it. */
  private record Key(Object window, String endingCall, int rank) {}

  /** The handle is the {@link Epoch}, if the program was given one. */
  record Open(Key key, Begun begun, @Nullable Object handle) {
    /** Describes a {@link Epoch#close} as the call that it stands for. */
    Event closing() {
      return new Event(Kind.WAIT, key.endingCall, begun.event().subject(), key.rank);
    }
  }

  private final Journal journal;
  private final Map<Key, Open> byKey = new HashMap<>();
  private final IdentityHashMap<Object, Open> byHandle = new IdentityHashMap<>();

  OpenEpochs(Journal journal) {
    this.journal = journal;
  }

  /**
   * Returns the epoch that a call is about to end. Asked before the call, because by the time that
   * returns another thread may have opened the next.
   */
  synchronized @Nullable Open endedBy(Call call, Event event) {
    if (call.receiver() instanceof Epoch) {
      return byHandle.get(call.receiver());
    }
    String name = call.name().equals("test") ? "await" : call.name();
    return byKey.get(new Key(call.receiver(), name, event.rank()));
  }

  /** Learns that a call has thrown, for another reason than the state of the epochs. */
  synchronized void failed(Call call, @Nullable Open ended, String error) {
    if (call.name().equals("close") && call.receiver() instanceof Window window) {
      endAll(window);
    } else if (ended != null && !List.of("fence", "await").contains(ended.key.endingCall)) {
      end(ended, error);
    }
  }

  synchronized void returned(
      Call call, Event event, @Nullable Open ended, @Nullable Object result) {
    end(ended, "");
    if (!(call.receiver() instanceof Window window) || event.rank() == Communicator.PROC_NULL) {
      return;
    }
    Object handle = result instanceof Optional<?> maybe ? maybe.orElse(null) : result;
    switch (call.name()) {
      case "lock", "lockLazily", "tryLock", "lockForRecovery" -> {
        if (handle != null) {
          String name = call.arguments().contains(LockType.SHARED) ? "shared" : "exclusive";
          open(window, name + " lock", "unlock", event, handle);
        }
      }
      case "lockAll" -> open(window, "lockAll", "unlockAll", event, handle);
      case "start" -> open(window, "start", "complete", event, handle);
      case "post" -> open(window, "post", "await", event, null);
      case "fence" -> {
        if (call.arguments().isEmpty()
            || !(call.arguments().getFirst() instanceof Assertion[] assertions
                && Arrays.asList(assertions).contains(Assertion.NO_SUCCEED))) {
          open(window, "fence", "fence", event, null);
        }
      }
      case "free", "close" -> endAll(window);
      default -> {}
    }
  }

  private void open(
      Window window, String name, String endingCall, Event call, @Nullable Object handle) {
    // The last of a run of fences opens an epoch that any other kind replaces.
    end(byKey.get(new Key(window, "fence", NONE)), "");
    var key = new Key(window, endingCall, call.rank());
    end(byKey.get(key), "");
    var open =
        new Open(
            key, journal.begin(new Event(Kind.EPOCH, name, call.subject(), call.rank())), handle);
    byKey.put(key, open);
    if (handle != null) {
      byHandle.put(handle, open);
    }
  }

  private void endAll(Window window) {
    byKey.values().stream()
        .filter(open -> open.key.window.equals(window))
        .toList()
        .forEach(open -> end(open, ""));
  }

  private void end(@Nullable Open open, String error) {
    if (open != null && byKey.remove(open.key, open)) {
      byHandle.remove(open.handle);
      journal.end(open.begun, error);
    }
  }
}
