package dev.oriel.comm;

import static dev.oriel.Communicator.PROC_NULL;
import static dev.oriel.Messages.ANY_SOURCE;

import dev.oriel.Status;
import dev.oriel.wire.Fault;
import org.jspecify.annotations.Nullable;

/** What receives and probes know of the ranks that they wait for. The caller holds the lock. */
final class Sources {
  private final Channel channel;

  /**
   * A receive from any source cannot know whether the rank that it hopes for has crashed. So each
   * crash fails one such receive, and later ones wait for the survivors.
   */
  private int crashesReported;

  /** A loop mostly gets the same envelope again. */
  private Status last = MessageCalls.FROM_NOBODY;

  Sources(Channel channel) {
    this.channel = channel;
  }

  static String messageFrom(int source) {
    return "a message from " + (source == ANY_SOURCE ? "any rank" : "rank " + source);
  }

  int worldRank(int source) {
    return source == ANY_SOURCE ? ANY_SOURCE : channel.team.worldRank(source);
  }

  /** Only a link shows that a rank has left. */
  void watch(int source) {
    if (source != ANY_SOURCE) {
      channel.links.peer(worldRank(source));
    }
  }

  /** Returns why no message can be expected from a source any more. */
  @Nullable Fault hopeless(int source) {
    return source == ANY_SOURCE
        ? channel.absenceOfAny(crashesReported, "every other rank has left the cluster or failed")
        : channel.absence(source);
  }

  @Nullable Fault reportHopeless(int source) {
    Fault fault = hopeless(source);
    if (source == ANY_SOURCE && channel.crash(crashesReported) != null) {
      crashesReported++;
    }
    return fault;
  }

  /** Returns the envelope of a message from a world rank, which matched a wish for a source. */
  Status status(int source, int sender, long tag, long length) {
    int rank =
        source != ANY_SOURCE ? source : channel.team.group().rankOf(sender).orElse(PROC_NULL);
    if (last.source() != rank || last.tag() != tag || last.byteSize() != length) {
      last = new Status(rank, (int) tag, length);
    }
    return last;
  }
}
