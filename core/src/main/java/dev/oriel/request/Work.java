package dev.oriel.request;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.Status;
import dev.oriel.epoch.Access;
import dev.oriel.origin.Transfer;
import dev.oriel.wire.Condition;
import org.jspecify.annotations.Nullable;

/** The work behind a request. It is met once it has succeeded or failed. */
public interface Work extends Condition {
  Work DONE = _ -> true;

  /** Settles it once it is over, and throws if it failed. */
  default @Nullable Status finish() {
    return null;
  }

  /** Withdraws it if it is a receive that nothing has matched, and returns whether that is so. */
  default boolean cancel() {
    throw new RmaException(
        ErrorClass.REQUEST, "neither an operation nor a collective call can be cancelled");
  }

  @Override
  default String describe(long ticket) {
    return "a request" + (awaitedPeer(0) == ANYBODY ? "" : " to world rank " + awaitedPeer(0));
  }

  /** An operation in a pipeline. Those of one access are over in the order of their tickets. */
  record Operation(Access access, Transfer transfer, long ticket) implements Work {
    @Override
    public boolean isMet(long unused) {
      return access.isMet(ticket);
    }

    @Override
    public int awaitedPeer(long unused) {
      return access.worldRank();
    }

    @Override
    public @Nullable Status finish() {
      access.completion().check(transfer, ticket);
      return null;
    }
  }

  /** An operation, and what its request runs under the engine lock once it is over. */
  record Watched(Work work, Runnable onOver) implements Work {
    public static Watched of(Work work, Runnable onOver) {
      if (!(work instanceof Watched earlier)) {
        return new Watched(work, onOver);
      }
      return new Watched(
          earlier.work,
          () -> {
            onOver.run();
            earlier.onOver.run();
          });
    }

    @Override
    public boolean isMet(long ticket) {
      return work.isMet(ticket);
    }
  }

  /** A send, a receive or a collective call, which must be finished only once. */
  interface Message extends Work {
    /** Has a listener run, under the engine lock, when traffic may have completed the message. */
    void onProgress(Runnable listener);

    /** Lets go of the buffer, in place of {@link #finish}. */
    void abandon();

    /** Returns whether only the thread that started it can finish it. */
    default boolean isConfined() {
      return false;
    }
  }
}
