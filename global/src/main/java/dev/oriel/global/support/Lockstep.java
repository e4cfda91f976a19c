package dev.oriel.global.support;

import dev.oriel.Communicator;
import dev.oriel.ErrorClass;
import dev.oriel.Op;
import dev.oriel.RmaException;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Takes the ranks of a collective call through its steps, so that it fails on all or on none. */
public final class Lockstep {
  @FunctionalInterface
  public interface Step<T> {
    T run() throws IOException;
  }

  private final Communicator ranks;
  private final String call;

  /** Every message starts with {@code call}. */
  public Lockstep(Communicator ranks, String call) {
    this.ranks = Arguments.given(ranks, "communicator");
    this.call = call;
  }

  /** Runs a step on every rank. If it throws on some, all throw the lowest one's failure. */
  public <T> T each(Step<T> step) {
    T result;
    try {
      result = step.run();
    } catch (IOException | RuntimeException e) {
      throw failureOf(ranks.allReduce((long) ranks.rank(), Op.MIN), e);
    }
    long failed = ranks.allReduce((long) ranks.size(), Op.MIN);
    if (failed < ranks.size()) {
      throw failureOf(failed, null);
    }
    return result;
  }

  private RmaException failureOf(long rank, @Nullable Exception own) {
    String text =
        own instanceof RmaException e ? e.errorClass() + " " + e.getMessage() : "IO " + own;
    String[] shared = textOf((int) rank, text).split(" ", 2);
    return new RmaException(
        ErrorClass.valueOf(shared[0]),
        "%s failed at rank %d: %s".formatted(call, rank, shared[1]),
        own);
  }

  /** Returns one rank's text on all. */
  public String textOf(int root, String own) {
    byte[] mine = own.getBytes(StandardCharsets.UTF_8);
    byte[] bytes = Arrays.copyOf(mine, (int) ranks.broadcast(root, mine.length));
    ranks.broadcast(root, bytes);
    return new String(bytes, StandardCharsets.UTF_8);
  }

  public boolean isSame(String own) {
    return ranks.allReduce(textOf(0, own).equals(own) ? 1L : 0L, Op.MIN) == 1;
  }

  /** Throws on all ranks unless their texts are equal. */
  public void requireSame(String what, String own) {
    String first = textOf(0, own);
    each(
        () -> {
          if (!first.equals(own)) {
            throw new RmaException(
                ErrorClass.NOT_SAME,
                "the ranks do not have the same %s: here it has %s, and at rank 0 %s"
                    .formatted(what, own, first));
          }
          return own;
        });
  }
}
