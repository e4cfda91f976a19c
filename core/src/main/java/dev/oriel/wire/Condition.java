package dev.oriel.wire;

import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/**
 * What a call waits for. Any thread may test it, under the engine lock. One object can serve many
 * waits without an allocation, since each brings a <em>ticket</em> that says which.
 */
public interface Condition {
  /** As the awaited peer: none in particular. */
  int ANYBODY = -1;

  boolean isMet(long ticket);

  /** Returns the peer that brings it about, whose link is opened and polled most. */
  default int awaitedPeer(long ticket) {
    return ANYBODY;
  }

  /** Returns words that can follow "waiting for". */
  default String describe(long ticket) {
    return "other ranks";
  }

  static Condition of(int peer, BooleanSupplier met, Supplier<String> what) {
    return new Condition() {
      @Override
      public boolean isMet(long ticket) {
        return met.getAsBoolean();
      }

      @Override
      public int awaitedPeer(long ticket) {
        return peer;
      }

      @Override
      public String describe(long ticket) {
        return what.get();
      }
    };
  }
}
