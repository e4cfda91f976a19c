package dev.oriel.origin;

import dev.oriel.layout.Layout;
import dev.oriel.layout.LayoutCodec;
import dev.oriel.wire.Frame;
import dev.oriel.wire.Limits;
import java.lang.foreign.MemorySegment;
import java.util.HashMap;
import java.util.Map;

/** The layouts that a pipeline's target knows, so that each is sent once and not per operation. */
final class LayoutSlots {
  private final Pipeline pipeline;
  private final Map<Layout, Integer> slots = new HashMap<>();
  private long nodes;

  LayoutSlots(Pipeline pipeline) {
    this.pipeline = pipeline;
  }

  /** Returns a layout's slot, and sends its definition first if it is new. */
  int slotOf(Layout layout) {
    Integer known = slots.get(layout);
    if (known != null) {
      return known;
    }
    int maxNodes = pipeline.context < Frame.GUEST ? Layout.MAX_NODES : Limits.HANDLE_LAYOUT_NODES;
    if (slots.size() == Limits.LAYOUT_SLOTS || nodes + layout.nodes() > maxNodes) {
      // Defining slot 0 empties the target's table too.
      slots.clear();
      nodes = 0;
    }
    int slot = slots.size();
    slots.put(layout, slot);
    nodes += layout.nodes();
    pipeline.enqueueUnlessSent(
        new Definition(slot, MemorySegment.ofArray(LayoutCodec.encode(layout))));
    return slot;
  }

  private final class Definition implements Step {
    private final int slot;
    private final MemorySegment bytes;
    private long sent;

    Definition(int slot, MemorySegment bytes) {
      this.slot = slot;
      this.bytes = bytes;
    }

    @Override
    public boolean emit() {
      while (sent < bytes.byteSize()) {
        int length = (int) Math.min(bytes.byteSize() - sent, Frame.MAX_COPIED);
        if (!pipeline.admit(length, 0)) {
          return false;
        }
        long head = Frame.head(Frame.LAYOUT, length, pipeline.context);
        pipeline.outbox().add(head, bytes.byteSize() << 32 | slot, bytes, sent, length);
        sent += length;
      }
      return true;
    }
  }
}
