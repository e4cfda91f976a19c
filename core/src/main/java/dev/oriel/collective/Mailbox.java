package dev.oriel.collective;

import dev.oriel.wire.Control;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/** One communicator's or window's messages that await a receive, and receives that await one. */
public final class Mailbox {
  final ArrayDeque<Receive> posted = new ArrayDeque<>(0);

  /** Kept apart, so that a collective never searches through the program's messages. */
  private final ArrayDeque<Envelope> collective = new ArrayDeque<>(0);

  private final ArrayDeque<Envelope> tagged = new ArrayDeque<>(0);
  boolean closed;
  private Control.@Nullable Abandon abandoned;

  /** Returns the first message that would match a receive. */
  public @Nullable Envelope peek(Receive receive) {
    for (Envelope envelope : arrived(receive.tag == Receive.COLLECTIVE)) {
      if (receive.matches(envelope.source(), envelope.tag())) {
        return envelope;
      }
    }
    return null;
  }

  /** Returns the earliest collective call that some rank is known to have given up. */
  public Control.@Nullable Abandon abandoned() {
    return abandoned;
  }

  public void onAbandon(Control.Abandon abandon) {
    if (abandoned == null || abandon.sequence() < abandoned.sequence()) {
      abandoned = abandon;
    }
  }

  ArrayDeque<Envelope> arrived(boolean ofCollective) {
    return ofCollective ? collective : tagged;
  }

  @Nullable Envelope takeMessage(Receive receive) {
    for (var each = arrived(receive.tag == Receive.COLLECTIVE).iterator(); each.hasNext(); ) {
      Envelope envelope = each.next();
      if (receive.matches(envelope.source(), envelope.tag())) {
        each.remove();
        return envelope;
      }
    }
    return null;
  }

  @Nullable Receive takeReceive(int source, int tag) {
    for (var each = posted.iterator(); each.hasNext(); ) {
      Receive receive = each.next();
      if (receive.matches(source, tag)) {
        each.remove();
        return receive;
      }
    }
    return null;
  }
}
