package dev.oriel.cli.trace;

import dev.oriel.Epoch;
import dev.oriel.ErrorClass;
import dev.oriel.Interceptor;
import dev.oriel.RmaException;
import dev.oriel.cli.trace.Journal.Begun;
import dev.oriel.cli.trace.OpenEpochs.Open;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The interceptor that writes a rank's calls and epochs into its journal. */
public final class Tracer implements Interceptor {
  /** Static, because Oriel makes a tracer by its class's name whenever the process joins a job. */
  private static volatile @Nullable Journal installed;

  private final Journal journal = Objects.requireNonNull(installed, "needs oriel run --trace");
  private final OpenEpochs epochs = new OpenEpochs(journal);

  static void install(Journal journal) {
    installed = journal;
    System.setProperty("oriel.interceptor", Tracer.class.getName());
  }

  @Override
  public @Nullable Object intercept(Call call) {
    if (Calls.isQuery(call)) {
      return call.proceed();
    }
    Event event = Calls.describe(call);
    Open ended = event.kind() == Event.Kind.OPERATION ? null : epochs.endedBy(call, event);
    if (call.receiver() instanceof Epoch) {
      if (ended == null) {
        return call.proceed();
      }
      event = ended.closing();
    }
    Begun begun = journal.begin(event);
    Object result;
    try {
      result = call.proceed();
    } catch (RuntimeException | Error e) {
      String error =
          e instanceof RmaException rma ? rma.errorClass().name() : e.getClass().getSimpleName();
      journal.end(begun, error);
      if (!error.equals(ErrorClass.RMA_SYNC.name())) {
        epochs.failed(call, ended, error);
      }
      throw e;
    }
    if (Calls.foundNothing(call, result)) {
      journal.discard(begun);
    } else {
      journal.end(begun, "");
      if (event.kind() != Event.Kind.OPERATION) {
        epochs.returned(call, event, ended, result);
      }
    }
    return result;
  }
}
