package dev.oriel.wire;

import dev.oriel.Op;
import dev.oriel.jit.Outlined;
import dev.oriel.layout.Element;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteOrder;

/**
 * The 16 bytes that start every frame: a <em>head</em> and an <em>offset</em>, both little-endian.
 * From its lowest bit, the head holds the kind (4 bits), op (4), element (5), length (19), context
 * (31) and the kind's fifth bit, which is set for an operation on a window. docs/protocol.md gives
 * their meaning for each kind. A handshake's frames are the same in all versions.
 */
@SuppressWarnings("EnumOrdinal") // WireFormatTest pins the codes.
public final class Frame {
  public static final int PROTOCOL_VERSION = 2;

  public static final ValueLayout.OfLong WORD =
      ValueLayout.JAVA_LONG_UNALIGNED.withOrder(ByteOrder.LITTLE_ENDIAN);

  public static final int HEADER_BYTES = 16;

  /** A shaped frame's header goes on with a layout's slot and a position in it. */
  public static final int SHAPE_BYTES = 16;

  /** A series holds consecutive operations on one number each: an offset, and a word of data. */
  public static final int ENTRY_BYTES = 16;

  /** An offer's body holds its id, its message's length and the size of its call. */
  public static final int OFFER_BYTES = 24;

  /** The most data in a frame: small enough that a heartbeat behind it is not held up. */
  public static final int MAX_LENGTH = 256 << 10;

  /** The most data in a frame that is copied into a batch, or applied under accumulate locks. */
  public static final int MAX_COPIED = 64 << 10;

  /** Less data than this is cheaper to copy than to hand to the link where it lies. */
  public static final int MIN_BORROWED = 32 << 10;

  public static final int CONTROL = 0;
  public static final int REPLY = 1;
  public static final int LAYOUT = 2;
  public static final int MESSAGE = 3;
  public static final int BODY = 4;
  public static final int OFFER = 5;
  public static final int ACCEPT = 6;
  public static final int DROP = 7;
  public static final int CREDIT = 8;
  public static final int TRANSACTION = 20;
  public static final int PUT_SERIES = 21;
  public static final int ACCUMULATE_SERIES = 22;
  public static final int COMPARE_AND_SWAP = 23;
  public static final int PUT = 24;
  public static final int GET = 25;
  public static final int ACCUMULATE = 26;
  public static final int FETCH = 27;

  /** Added to the last four kinds when the target's bytes follow a layout. */
  public static final int SHAPED = 4;

  /**
   * Added to a handle's own context, it gives the one in that handle's frames to a target. So the
   * handle need not wait to be given an id.
   */
  public static final int GUEST = 1 << 30;

  /** In a transaction's offset, above the size of its answer: its origin awaits an update. */
  public static final long WATCHES = 1L << 32;

  private static final Op[] OPS = Op.values();
  private static final Element[] ELEMENTS = Element.values();
  private static final int LENGTH_SHIFT = 13;
  private static final long LENGTH_MASK = 0x7FFFFL << LENGTH_SHIFT;

  private Frame() {}

  public static long head(int kind, int length, int context) {
    return (kind & 0xF) | (long) length << LENGTH_SHIFT | (long) context << 32 | (kind & 16L) << 59;
  }

  public static long head(int kind, Op op, Element element, int length, int context) {
    return head(kind, length, context) | op.ordinal() << 4 | element.ordinal() << 8;
  }

  /** Returns a word of a frame's body. */
  @Outlined
  public static long word(MemorySegment body, long at) {
    return body.get(WORD, at);
  }

  static long withLength(long head, int length) {
    return (head & ~LENGTH_MASK) | (long) length << LENGTH_SHIFT;
  }

  /** Returns the kind as it is on the wire, {@link #SHAPED} included. */
  public static int kind(long head) {
    return ((int) head & 0xF) | ((int) (head >>> 59) & 16);
  }

  public static boolean isShaped(long head) {
    return kind(head) >= PUT + SHAPED;
  }

  /** Returns the kind without {@link #SHAPED}. */
  public static int action(long head) {
    return kind(head) - (isShaped(head) ? SHAPED : 0);
  }

  public static Op op(long head) {
    int code = (int) head >> 4 & 0xF;
    if (code >= OPS.length) {
      throw new ProtocolViolation("op " + code + " is unknown");
    }
    return OPS[code];
  }

  public static Element element(long head) {
    int code = (int) head >> 8 & 0x1F;
    if (code >= ELEMENTS.length) {
      throw new ProtocolViolation("element type " + code + " is unknown");
    }
    return ELEMENTS[code];
  }

  /** Returns the bytes of data that the frame carries or asks for. */
  public static int length(long head) {
    return (int) head >>> LENGTH_SHIFT;
  }

  /** Returns the receiver's id for the window or communicator. */
  public static int context(long head) {
    return (int) (head >>> 32) & Integer.MAX_VALUE;
  }

  /** Returns whether an operation's frame is answered with the target's data. */
  public static boolean fetches(long head) {
    return (head & 1) != 0 && kind(head) >= COMPARE_AND_SWAP;
  }

  /** Returns the most bytes of data that a frame's answer can have. */
  public static int answerBytes(long head, long offset) {
    return kind(head) == TRANSACTION ? (int) offset & 0x7FFFF : fetches(head) ? length(head) : 0;
  }

  /** Returns the bytes that follow the header. */
  public static int bodyBytes(long head) {
    int length = length(head);
    if (length > MAX_LENGTH) {
      throw new ProtocolViolation("a frame of " + length + " bytes exceeds " + MAX_LENGTH);
    }
    int data =
        switch (action(head)) {
          case CONTROL, REPLY, LAYOUT, MESSAGE, BODY -> length;
          case OFFER -> OFFER_BYTES;
          case TRANSACTION, PUT_SERIES, ACCUMULATE_SERIES, PUT, ACCUMULATE -> length;
          case GET, ACCEPT, DROP, CREDIT -> 0;
          case FETCH -> op(head) == Op.NO_OP ? 0 : length;
          case COMPARE_AND_SWAP -> 2 * Math.min(length, Long.BYTES);
          default -> throw new ProtocolViolation("frame kind " + kind(head) + " is unknown");
        };
    return data + (isShaped(head) ? SHAPE_BYTES : 0);
  }
}
