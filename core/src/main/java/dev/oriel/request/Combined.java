package dev.oriel.request;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.Status;
import dev.oriel.support.Failures;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;

/** The work of a request that stands for several others. */
final class Combined implements Work {
  private final List<PendingRequest> parts;
  private final CompletableFuture<Void> future = new CompletableFuture<>();
  private volatile boolean linked;

  Combined(List<PendingRequest> parts) {
    this.parts = parts;
  }

  @Override
  public boolean isMet(long unused) {
    for (PendingRequest part : parts) {
      if (!part.isOver()) {
        return false;
      }
    }
    return true;
  }

  @Override
  public int awaitedPeer(long unused) {
    return parts.size() == 1 ? parts.getFirst().work.awaitedPeer(0) : ANYBODY;
  }

  @Override
  public @Nullable Status finish() {
    var failures = new Failures();
    parts.forEach(part -> failures.collect(part::reportLocked));
    failures.throwFirst();
    return null;
  }

  @Override
  public boolean cancel() {
    throw new RmaException(ErrorClass.REQUEST, "a request from allOf cannot be cancelled");
  }

  /** The caller does not hold the lock. Threads that race only link the future twice. */
  CompletableFuture<Void> future() {
    if (!linked) {
      var each = parts.stream().map(PendingRequest::future).toArray(CompletableFuture<?>[]::new);
      var _ = CompletableFuture.allOf(each).whenComplete((_, failure) -> complete(failure));
      linked = true;
    }
    return future;
  }

  private void complete(@Nullable Throwable failure) {
    if (failure == null) {
      future.complete(null);
    } else {
      Throwable cause = failure instanceof CompletionException ? failure.getCause() : null;
      future.completeExceptionally(cause != null ? cause : failure);
    }
  }
}
