package dev.oriel.runtime;

import dev.oriel.Op;
import dev.oriel.layout.Element;
import dev.oriel.transaction.Script;
import dev.oriel.window.WindowState;
import dev.oriel.wire.Control;
import dev.oriel.wire.ControlCodec;
import dev.oriel.wire.Frame;
import dev.oriel.wire.Inbox;
import java.io.ByteArrayOutputStream;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;

/** A client of a {@link LoneService} whose handshake is over. It keeps to no rule by itself. */
final class ScriptedClient {
  final ScriptedLink link = new ScriptedLink();
  final ByteArrayOutputStream received = new ByteArrayOutputStream();

  private final LoneRank rank;

  ScriptedClient(LoneService service) {
    rank = service.rank;
    link.onWrite =
        bytes -> {
          byte[] copy = new byte[bytes.remaining()];
          bytes.get(copy);
          received.writeBytes(copy);
        };
    var inbox = new Inbox(0);
    inbox.trust();
    service.port.admit(link, inbox);
  }

  /** Opens a handle under a number from 1, and returns the context of its frames. */
  int attach(int handle, WindowState window, boolean readOnly) {
    say(Frame.GUEST + handle, new Control.Attach(window.team.ownContext(), readOnly));
    return Frame.GUEST + handle;
  }

  void say(int context, Control control) {
    link.feed(context, control);
    rank.serve(link);
  }

  void send(long head, long offset, byte[] body) {
    link.feed(head, offset, body);
    rank.serve(link);
  }

  void define(int context, int slot, byte[] description) {
    for (int at = 0; at < description.length; at += Frame.MAX_COPIED) {
      byte[] piece = new byte[Math.min(description.length - at, Frame.MAX_COPIED)];
      System.arraycopy(description, at, piece, 0, piece.length);
      send(
          Frame.head(Frame.LAYOUT, piece.length, context),
          (long) description.length << 32 | slot,
          piece);
    }
  }

  /** The op says whether the script may update. */
  void transact(int context, Op op, Script script, long flags) {
    var body = ByteBuffer.allocate(script.length() * Long.BYTES).order(ByteOrder.LITTLE_ENDIAN);
    body.asLongBuffer().put(script.longs(), 0, script.length());
    send(
        Frame.head(Frame.TRANSACTION, op, Element.LONG, body.capacity(), context),
        flags | (long) script.resultLongs() * Long.BYTES,
        body.array());
  }

  /**
   * Returns what has come since the last call: each message but heartbeats, and each reply's
   * length.
   */
  List<Object> heard() {
    MemorySegment bytes = MemorySegment.ofArray(received.toByteArray());
    received.reset();
    var heard = new ArrayList<Object>();
    for (long at = 0; at < bytes.byteSize(); ) {
      long head = bytes.get(Frame.WORD, at);
      int length = Frame.length(head);
      at += Frame.HEADER_BYTES;
      // A decoder may load a whole word.
      MemorySegment body = MemorySegment.ofArray(new byte[length + Long.BYTES]);
      body.copyFrom(bytes.asSlice(at, length));
      heard.add(Frame.kind(head) == Frame.CONTROL ? ControlCodec.decode(body, 0, length) : length);
      at += length;
    }
    heard.removeIf(Control.Simple.HEARTBEAT::equals);
    return heard;
  }
}
