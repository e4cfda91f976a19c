package dev.oriel.access;

import dev.oriel.Assertion;
import dev.oriel.Epoch;
import dev.oriel.ErrorClass;
import dev.oriel.LockType;
import dev.oriel.RmaException;
import dev.oriel.rma.Operations;
import dev.oriel.window.HandleState;
import java.time.Duration;
import java.util.Optional;

/** A handle that refuses to write, where the target would cut its client off for trying. */
final class ReadOnlyHandle extends Handle {
  ReadOnlyHandle(HandleGroup group, HandleState state, Operations operations) {
    super(group, state, operations);
    operations.refuseWrites();
  }

  @Override
  public Epoch lock(LockType type, int rank) {
    return super.lock(shared("lock", type), rank);
  }

  @Override
  public Epoch lock(LockType type, int rank, Assertion... assertions) {
    return super.lock(shared("lock", type), rank, assertions);
  }

  @Override
  public Epoch lockLazily(LockType type, int rank) {
    return super.lockLazily(shared("lockLazily", type), rank);
  }

  @Override
  public Optional<Epoch> tryLock(LockType type, int rank, Duration timeout) {
    return super.tryLock(shared("tryLock", type), rank, timeout);
  }

  @Override
  public Epoch lockForRecovery(int rank) {
    throw refusal("lockForRecovery");
  }

  private LockType shared(String call, LockType type) {
    if (type == LockType.EXCLUSIVE) {
      throw refusal(call);
    }
    return type;
  }

  private RuntimeException refusal(String call) {
    run(call, () -> {});
    return failure(
        call, new RmaException(ErrorClass.ACCESS, "a read-only handle takes only shared locks"));
  }
}
