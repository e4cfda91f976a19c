package dev.oriel.origin;

import dev.oriel.wire.Control;
import dev.oriel.wire.ProtocolViolation;
import java.util.ArrayDeque;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The keys that an origin holds to one target's part. */
final class KeyRing {
  /** Whether some bytes can be reached directly. */
  enum Reach {
    YES,
    NO,
    /** The target has been asked, or a key is on its way back. */
    NOT_YET
  }

  private final Pipeline pipeline;
  private final TreeMap<Long, Control.Key> byStart = new TreeMap<>();

  /** A recall that waits for the transfers that have begun, and the messages behind it. */
  private final ArrayDeque<Control> deferred = new ArrayDeque<>(0);

  private Control.@Nullable Key last;
  private Control.@Nullable Key granted;
  private boolean asking;

  /** Where the target has just said that nothing is attached. */
  private long gap = -1;

  KeyRing(Pipeline pipeline) {
    this.pipeline = pipeline;
  }

  /** Returns a key whose mark is this origin's. The mark lasts as long as the window. */
  Control.@Nullable Key anyGranted() {
    return granted;
  }

  void onControl(Control control, boolean idle) {
    if (control instanceof Control.Key key && deferred.isEmpty()) {
      add(key);
    } else {
      deferred.add(control);
    }
    if (idle) {
      onIdle();
    }
  }

  /** Learns that no read or unfinished transfer uses a key. Writes go ahead of the surrender. */
  void onIdle() {
    while (!deferred.isEmpty()) {
      Control control = deferred.removeFirst();
      if (control instanceof Control.Recall(long start)) {
        byStart.remove(start);
        last = null;
        pipeline.outbox().send(pipeline.context, new Control.Surrender(start));
      } else {
        add((Control.Key) control);
      }
    }
  }

  /** Returns the key to the piece that holds a byte, granted or not. */
  Control.@Nullable Key at(long offset) {
    if (last == null || !holds(last, offset)) {
      var entry = byStart.floorEntry(offset);
      last = entry != null && holds(entry.getValue(), offset) ? entry.getValue() : null;
    }
    return last;
  }

  /** Looks at all the pieces that some bytes lie in, and asks for the first that is unknown. */
  Reach reach(long offset, long length) {
    // Heap arrays are attached at negative addresses.
    if (offset < 0 || offset + length < 0) {
      return Reach.NO;
    } else if (!deferred.isEmpty()) {
      return Reach.NOT_YET;
    }
    for (long at = offset; at < offset + length; ) {
      Control.Key key = at(at);
      if (key == null) {
        return ask(at);
      } else if (!key.isGranted()) {
        return Reach.NO;
      }
      at = key.start() + key.length();
    }
    return Reach.YES;
  }

  private Reach ask(long offset) {
    if (offset == gap) {
      gap = -1;
      return Reach.NO;
    } else if (!asking) {
      asking = true;
      pipeline.outbox().send(pipeline.context, new Control.KeyRequest(offset));
    }
    return Reach.NOT_YET;
  }

  private void add(Control.Key key) {
    if (key.start() < 0 || key.start() + key.length() < 0 || (key.answers() && !asking)) {
      throw new ProtocolViolation("it sent a key that is out of range, or was not asked for");
    }
    asking &= !key.answers();
    gap = key.length() == 0 ? key.start() : -1;
    if (key.length() > 0) {
      byStart.put(key.start(), key);
      last = null;
      granted = key.isGranted() ? key : granted;
    }
  }

  private static boolean holds(Control.Key key, long offset) {
    return offset >= key.start() && offset - key.start() < key.length();
  }
}
