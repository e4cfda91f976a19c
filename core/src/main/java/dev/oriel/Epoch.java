package dev.oriel;

/** An open epoch, for try-with-resources. A caller that ends the epoch by name can ignore it. */
public interface Epoch extends AutoCloseable {
  /**
   * Ends the epoch by the call that matches its opening: {@code unlock}, {@code unlockAll} or
   * {@code complete}. Does nothing if the epoch has already ended. A lazy lock under which nothing
   * was issued is withdrawn without waiting for its grant.
   */
  @Override
  void close();
}
