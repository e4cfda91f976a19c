package dev.oriel.check;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;

/** One line of a {@link Ledger}. */
@SuppressWarnings("EnumOrdinal")
sealed interface Entry {
  int BYTES = 192;

  /** The kind of epoch in which an operation was issued. */
  enum Mode {
    FENCED,
    STARTED,
    SHARED,
    EXCLUSIVE
  }

  /**
   * An operation, or one piece of its datatype.
   *
   * @param id the place of the operation's first entry in the ledger
   * @param fences how many fences the window had seen
   */
  record Issued(int origin, long id, Use use, Mode mode, long fences, Footprint bytes, String site)
      implements Entry {}

  /** An origin's operations of some uses, with ids in a range, were complete by a time. */
  record Completed(int origin, int uses, long firstId, long lastId, long nanos) implements Entry {}

  /** The owner has ended its exposure epoch, which completes the operations of all origins. */
  record Awaited() implements Entry {}

  default void write(ByteBuffer to) {
    int end = to.position() + BYTES;
    switch (this) {
      case Awaited _ -> to.put((byte) 0);
      case Completed done -> {
        to.put((byte) 1).putInt(done.origin).putInt(done.uses);
        to.putLong(done.firstId).putLong(done.lastId).putLong(done.nanos);
      }
      case Issued it -> {
        to.put((byte) 2).putInt(it.origin).putLong(it.id);
        to.put((byte) it.use.ordinal()).put((byte) it.mode.ordinal()).putLong(it.fences);
        to.putLong(it.bytes.offset()).putLong(it.bytes.length());
        to.putLong(it.bytes.stride()).putLong(it.bytes.count());
        // Of a text that is too long the end is kept, since that has the line.
        byte[] site = it.site.getBytes(UTF_8);
        int kept = Math.min(site.length, end - to.position() - Short.BYTES);
        to.putShort((short) kept).put(site, site.length - kept, kept);
      }
    }
    to.position(end);
  }

  static Entry read(ByteBuffer in) {
    return switch (in.get()) {
      case 0 -> new Awaited();
      case 1 -> new Completed(in.getInt(), in.getInt(), in.getLong(), in.getLong(), in.getLong());
      default ->
          new Issued(
              in.getInt(),
              in.getLong(),
              Use.values()[in.get()],
              Mode.values()[in.get()],
              in.getLong(),
              new Footprint(in.getLong(), in.getLong(), in.getLong(), in.getLong()),
              text(in));
    };
  }

  private static String text(ByteBuffer in) {
    byte[] text = new byte[in.getShort()];
    in.get(text);
    return new String(text, UTF_8);
  }
}
