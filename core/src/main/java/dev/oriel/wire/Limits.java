package dev.oriel.wire;

/** How much a sender may make the other end of a link hold. The receiver enforces each. */
public final class Limits {
  /** Data that was asked for and has not arrived, with {@link #ITEM_BYTES} for each request. */
  public static final int FETCH_BYTES = 4 << 20;

  /** Tagged messages that were sent unasked and not yet received, likewise. */
  public static final int MESSAGE_CREDIT_BYTES = 1 << 20;

  /** What each request or message counts for beside its data. */
  public static final int ITEM_BYTES = 64;

  /** Offers of messages for which no credit has come back. */
  public static final int OFFERS = 1 << 16;

  /** A program's message of at most this is as short as an offer, and goes in place of one. */
  public static final int SHORT_MESSAGE_BYTES = 32;

  /** Layouts that a target keeps for one origin on one window. */
  public static final int LAYOUT_SLOTS = 256;

  /** A sender adds to an outbox only while less than this waits in it. */
  public static final int OUTBOX_BYTES = 1 << 20;

  /** A part is registered for direct access in pieces of this size, each with its own key. */
  public static final long PIECE_BYTES = 64 << 20;

  /** Far more than can wait in the outbox to a rank that keeps to these limits. */
  public static final int UNREAD_BYTES = 4 * FETCH_BYTES;

  /**
   * The most that {@link #parkedBytes} allows. In a job that has grown, ranks differ on its size.
   */
  public static final int MAX_PARKED_BYTES = 64 << 10;

  /** The handles that one client may have open. */
  public static final int CLIENT_HANDLES = 1024;

  /** A handle lets its target forget its layouts once they have this many nodes. */
  public static final int HANDLE_LAYOUT_NODES = 256;

  /** The nodes of a client's layout, and of all that a target keeps for one of its handles. */
  public static final int CLIENT_LAYOUT_NODES = 1 << 16;

  /** The most that a client's layout with gaps may hold, if it lies in several attached regions. */
  public static final int CLIENT_SCATTERED_BYTES = 32 << 10;

  private Limits() {}

  /** Frames sent ahead of a grant. All origins together can park at most 16 MiB at a target. */
  public static int parkedBytes(int jobSize) {
    return Math.min(MAX_PARKED_BYTES, (16 << 20) / jobSize);
  }
}
