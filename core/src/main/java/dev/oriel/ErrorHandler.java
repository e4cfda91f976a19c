package dev.oriel;

/**
 * Sees the failed calls of a window or communicator (H3).
 *
 * @param <T> {@link Window} or {@link Communicator}
 */
@FunctionalInterface
public interface ErrorHandler<T> {
  /**
   * Runs once for each failed call, on the caller's thread. If it returns, the call throws {@code
   * error}. It may instead throw something else, or {@link Communicator#abort abort} the job.
   */
  void onError(T source, RmaException error);
}
