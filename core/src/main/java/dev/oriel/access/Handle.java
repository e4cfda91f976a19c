package dev.oriel.access;

import dev.oriel.Info;
import dev.oriel.RemoteWindow;
import dev.oriel.rma.Operations;
import dev.oriel.support.Checks;
import dev.oriel.sync.EpochCloser;
import dev.oriel.window.HandleState;
import dev.oriel.wire.Fault;
import java.util.concurrent.atomic.AtomicBoolean;

/** A handle as the program sees it. */
class Handle extends DataCalls implements RemoteWindow {
  private final HandleGroup group;
  private final HandleState state;
  private final HandleState.Subject subject;
  private final AtomicBoolean closing = new AtomicBoolean();

  Handle(HandleGroup group, HandleState state, Operations operations) {
    super(group.parts.engine(), group.parts.futures(), state.origin, operations);
    this.group = group;
    this.state = state;
    subject = state.subject;
    origin.timeLimit.setOwner(this);
  }

  @Override
  public final long byteSize(int rank) {
    return call(
        "byteSize",
        () -> Checks.target(rank, origin.size) ? subject.shape().sizes().applyAsLong(rank) : 0);
  }

  @Override
  public final int displacementUnit(int rank) {
    return call(
        "displacementUnit",
        () -> Checks.target(rank, origin.size) ? subject.shape().units().applyAsInt(rank) : 1);
  }

  @Override
  public final String name() {
    return call("name", subject::name);
  }

  @Override
  public final Info info() {
    return call("info", subject::info);
  }

  @Override
  public final boolean isReadOnly() {
    return call("isReadOnly", subject::readOnly);
  }

  @Override
  public final RemoteWindow open() {
    return call("open", () -> group.open(subject));
  }

  @Override
  public final void close() {
    if (closing.getAndSet(true)) {
      return;
    }
    var closer = new EpochCloser(engine, origin);
    engine.locked(
        () -> {
          closer.endEpochs();
          state.end();
          operations.forgetRoutes();
        });
    group.forget(this);
    Fault loss = closer.loss();
    if (loss != null) {
      throw failure("close", loss.exception());
    }
  }

  @Override
  protected final RuntimeException failure(String call, RuntimeException e) {
    return Checks.inCall(call, this, origin.explain(e));
  }

  @Override
  public final String toString() {
    return "a handle on " + subject.description();
  }
}
