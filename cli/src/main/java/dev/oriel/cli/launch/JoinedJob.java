package dev.oriel.cli.launch;

import dev.oriel.Cluster;
import dev.oriel.RmaException;
import dev.oriel.Transport;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/** Runs a command as one rank of a job that something else has started, such as mpirun. */
public final class JoinedJob {
  /** In place of status 0: the JVM must end by itself, once no rank needs this one's windows. */
  public static final int STILL_SERVING = -1;

  private JoinedJob() {}

  /**
   * Returns whether to join such a job rather than start one.
   *
   * @param ranks the number that the command needs, or null if any will do
   */
  public static boolean isAwaited(@Nullable Integer ranks) {
    int size;
    try {
      size = Cluster.launchedSize().orElse(0);
    } catch (RmaException e) {
      throw failure(e);
    }
    if (size == 0 || ranks == null || ranks == size) {
      return size > 0;
    }
    if (size > 1) {
      throw new LaunchException(
          "this command needs %d ranks, but was started as one of %d".formatted(ranks, size));
    }
    // A job of one, such as the shell of `srun --pty`, is just a place to work in.
    return false;
  }

  /** Runs a rank, which is to join with the builder and return its exit status. */
  public static int run(@Nullable Transport transport, ToIntFunction<Cluster.Builder> rank) {
    Cluster.Builder builder = Cluster.builder();
    try {
      int status = rank.applyAsInt(transport == null ? builder : builder.transport(transport));
      return status == 0 ? STILL_SERVING : status;
    } catch (RmaException e) {
      throw failure(e);
    }
  }

  private static LaunchException failure(RmaException e) {
    return new LaunchException(String.valueOf(e.getMessage()));
  }
}
