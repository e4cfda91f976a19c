package dev.oriel.access;

import dev.oriel.ErrorClass;
import dev.oriel.RemoteWindow;
import dev.oriel.RmaException;
import dev.oriel.progress.Engine;
import dev.oriel.request.Futures;
import dev.oriel.rma.Operations;
import dev.oriel.support.Failures;
import dev.oriel.window.HandleState;
import dev.oriel.window.WindowOrigin;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;

/** The open handles of one client, or of one window at a rank. */
public final class HandleGroup {
  /** What handles are made of. */
  public record Parts(
      Engine engine,
      Futures futures,
      HandleState.Assembler assembler,
      Function<WindowOrigin, Operations> operations) {}

  final Parts parts;
  private final int limit;

  /** Guarded by the engine lock. */
  private final Set<Handle> open = new LinkedHashSet<>(0);

  public HandleGroup(Parts parts, int limit) {
    this.parts = parts;
    this.limit = limit;
  }

  public RemoteWindow open(HandleState.Subject subject) {
    return parts.engine.get(
        () -> {
          parts.engine.checkRunning();
          if (open.size() == limit) {
            throw new RmaException(
                ErrorClass.NO_MEM, limit + " handles are open, which is the limit; close some");
          }
          HandleState state = parts.assembler.assemble(subject);
          Operations operations = parts.operations.apply(state.origin);
          Handle handle =
              subject.readOnly()
                  ? new ReadOnlyHandle(this, state, operations)
                  : new Handle(this, state, operations);
          open.add(handle);
          return handle;
        });
  }

  /** Closes them, the newest first. */
  public void closeAll(Failures failures) {
    parts
        .engine
        .get(() -> List.copyOf(open))
        .reversed()
        .forEach(one -> failures.collect(one::close));
  }

  void forget(Handle handle) {
    parts.engine.locked(() -> open.remove(handle));
  }
}
