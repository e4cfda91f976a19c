package dev.oriel.message;

import static dev.oriel.Messages.ANY_SOURCE;
import static dev.oriel.Messages.ANY_TAG;

import dev.oriel.wire.Control;
import java.util.HashMap;
import java.util.Map;
import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;

/**
 * One communicator's or window's messages that await a receive, and receives that await one.
 *
 * <p>A message is queued under each pattern that it matches, and a receive under its own. So
 * neither searches, and both meet the oldest of the other kind. Wildcards match no collective.
 */
public final class MatchQueues {
  /** As a tag for {@link #peek} with any source: a step of any collective. */
  public static final long ANY_STEP = -2;

  private final Queues<Envelope> arrived = new Queues<>();
  private final Queues<Receive> posted = new Queues<>();
  private long posts;
  private int wildcards;

  /** Whether any sender's tag has been asked for. Until then its queues, one a tag, are spared. */
  private boolean queuesByTag;

  /** The id of its communicator or window, once that is closed, and otherwise -1. */
  int closedContext = -1;

  /** Each world rank's last notice about collectives, if the reader has not taken it. */
  public final Map<Integer, Control> notices = new HashMap<>();

  public BiPredicate<Integer, Control> reader = (_, _) -> false;

  /** Returns the message that a receive would take. */
  public @Nullable Envelope peek(int source, long tag) {
    if (source == ANY_SOURCE && tag >= 0 && !queuesByTag) {
      queuesByTag = true;
      arrived.forEach(ANY_SOURCE, ANY_TAG, this::addByTag);
    }
    return arrived.first(source, tag);
  }

  boolean isClosed() {
    return closedContext >= 0;
  }

  void clear() {
    arrived.clear();
    posted.clear();
    wildcards = 0;
  }

  boolean hasReceives() {
    return !posted.isEmpty();
  }

  void add(Envelope message) {
    message.queues = this;
    arrived.add(message.exact, message.source, message.tag);
    arrived.add(message.ofAny, ANY_SOURCE, message.tag < 0 ? ANY_STEP : ANY_TAG);
    if (message.tag >= 0) {
      arrived.add(message.ofSource, message.source, ANY_TAG);
      if (queuesByTag) {
        addByTag(message);
      }
    }
  }

  private void addByTag(Envelope message) {
    message.ofTag = message.ofTag != null ? message.ofTag : new Queues.Entry<>(message);
    arrived.add(message.ofTag, ANY_SOURCE, message.tag);
  }

  /** Takes a message out of matching. */
  public void remove(Envelope message) {
    arrived.remove(message.exact);
    arrived.remove(message.ofAny);
    arrived.remove(message.ofSource);
    if (message.ofTag != null) {
      arrived.remove(message.ofTag);
    }
  }

  void add(Receive receive) {
    receive.order = posts++;
    wildcards += receive.hasWildcard() ? 1 : 0;
    posted.add(receive.entry, receive.source, receive.tag);
  }

  /** Returns whether the receive was posted. */
  boolean remove(Receive receive) {
    boolean removed = posted.remove(receive.entry);
    wildcards -= removed && receive.hasWildcard() ? 1 : 0;
    return removed;
  }

  /** Returns the receive that a message would go to. */
  @Nullable Receive receiveFor(int source, long tag) {
    Receive exact = posted.first(source, tag);
    return tag < 0 || wildcards == 0
        ? exact
        : older(
            older(exact, posted.first(source, ANY_TAG)),
            older(posted.first(ANY_SOURCE, tag), posted.first(ANY_SOURCE, ANY_TAG)));
  }

  private static @Nullable Receive older(@Nullable Receive one, @Nullable Receive other) {
    return one == null || (other != null && other.order < one.order) ? other : one;
  }
}
