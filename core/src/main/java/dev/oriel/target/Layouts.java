package dev.oriel.target;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import dev.oriel.layout.Layout;
import dev.oriel.layout.LayoutCodec;
import dev.oriel.wire.Limits;
import dev.oriel.wire.ProtocolViolation;
import java.io.ByteArrayOutputStream;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** The layouts that one origin has defined on one window. */
final class Layouts {
  /** The most that a node takes of the heap, however few bytes describe it. */
  private static final int NODE_BYTES = 80;

  private final int maxNodes;
  private final ArrayList<Layout> slots = new ArrayList<>();
  private final LongConsumer onBytes;
  private long nodes;
  private long heldBytes;

  /** Grows as the frames come, so that an announced length alone allocates nothing. */
  private @Nullable ByteArrayOutputStream partial;

  /** {@code onBytes} hears how the memory that they take changes, and may throw to refuse one. */
  Layouts(int maxNodes, LongConsumer onBytes) {
    this.maxNodes = maxNodes;
    this.onBytes = onBytes;
  }

  Layout get(long slot) {
    if (slot < 0 || slot >= slots.size()) {
      throw new ProtocolViolation("it used layout " + slot + " without defining it");
    }
    return slots.get((int) slot);
  }

  /** Takes one LAYOUT frame, whose offset holds the slot and the description's whole length. */
  void define(long offset, MemorySegment piece) {
    int slot = (int) offset;
    long total = offset >>> 32;
    if (slot == 0 && partial == null) {
      clear();
    }
    var bytes = partial != null ? partial : new ByteArrayOutputStream();
    partial = bytes;
    if (total > (long) maxNodes * LayoutCodec.MAX_NODE_BYTES
        || bytes.size() + piece.byteSize() > total) {
      throw new ProtocolViolation("it sent a layout that is too long");
    }
    hold(Limits.ITEM_BYTES + piece.byteSize());
    bytes.writeBytes(piece.toArray(JAVA_BYTE));
    if (bytes.size() == total) {
      partial = null;
      add(slot, bytes.toByteArray());
    }
  }

  void clear() {
    slots.clear();
    nodes = 0;
    partial = null;
    onBytes.accept(-heldBytes);
    heldBytes = 0;
  }

  private void add(int slot, byte[] description) {

    Layout layout;
    try {
      layout = LayoutCodec.decode(description);
    } catch (IllegalArgumentException e) {
      throw new ProtocolViolation("it sent a layout that " + e.getMessage(), e);
    }
    nodes += layout.nodes();
    if (slot != slots.size() || slot == Limits.LAYOUT_SLOTS || nodes > maxNodes) {
      throw new ProtocolViolation("it defined too many layouts, or one out of turn");
    }
    hold((long) NODE_BYTES * layout.nodes());
    slots.add(layout);
  }

  private void hold(long bytes) {
    heldBytes += bytes;
    onBytes.accept(bytes);
  }
}
