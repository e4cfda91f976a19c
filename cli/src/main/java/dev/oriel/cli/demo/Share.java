package dev.oriel.cli.demo;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetDecoder;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** One rank's share of a text, read as words, a chunk at a time. */
final class Share {
  static final int CHUNK_BYTES = 1 << 16;

  /** A byte-order mark, or four characters that each come with a zero byte. */
  private static final Pattern UTF_16 =
      Pattern.compile("\\xFF\\xFE|\\xFE\\xFF|([^\\x00]\\x00){4}|(\\x00[^\\x00]){4}");

  private final Text text;
  private final CharsetDecoder decoder = UTF_8.newDecoder();
  private final ByteBuffer bytes = ByteBuffer.allocate(CHUNK_BYTES);
  private final CharBuffer chars = CharBuffer.allocate(CHUNK_BYTES);
  private final Word[] group =
      Stream.generate(Word::new).limit(Tally.GROUP_WORDS).toArray(Word[]::new);
  private final long end;
  private long position;

  /** The number of finished words in the group. The one after them is being read. */
  private int finished;

  /** Takes share number {@code rank} of the first {@code size} bytes of the text. */
  Share(Text text, long size, int rank, int ranks) throws BadTextException {
    this.text = text;
    if (rank == 0) {
      refuseUtf16(size);
    }
    long stride = Math.ceilDiv(size, ranks);
    position = rank == 0 ? 0 : cutFrom(stride * rank, size);
    end = cutFrom(stride * (rank + 1), size);
  }

  boolean isFinished() {
    return position == end;
  }

  /** Tallies each word that ends in the next chunk. Returns the number of bytes consumed. */
  int readChunk(Tally tally) throws BadTextException {
    load(position, end);
    boolean last = position + bytes.limit() == end;
    if (decoder.decode(bytes, chars.clear(), last).isError()) {
      throw new BadTextException(
          "is not UTF-8: byte 0x%02X at offset %s starts no complete character"
              .formatted(bytes.get(bytes.position()), position + bytes.position()));
    }
    // A sequence that the chunk's end cut in two is not consumed, so the next chunk has it whole.
    position += bytes.position();
    split(chars.array(), chars.position(), tally);
    if (last) {
      endWord(tally);
    }
    handOver(tally);
    return bytes.position();
  }

  private void split(char[] chunk, int length, Tally tally) {
    Word word = group[finished];
    for (int i = 0; i < length; i++) {
      char c = chunk[i];
      int codePoint = Character.isHighSurrogate(c) ? Character.toCodePoint(c, chunk[++i]) : c;
      if (!word.append(codePoint)) {
        endWord(tally);
        word = group[finished];
      }
    }
  }

  private void endWord(Tally tally) {
    Word word = group[finished];
    if (!word.isEmpty()) {
      word.compose();
      if (++finished == group.length - 1) {
        handOver(tally);
      }
    }
  }

  private void handOver(Tally tally) {
    tally.add(group, finished);
    for (int i = 0; i < finished; i++) {
      group[i].clear();
    }
    // The word that is being read goes on at the front.
    Word open = group[finished];
    group[finished] = group[0];
    group[0] = open;
    finished = 0;
  }

  /**
   * Finds the next ASCII byte that is no letter or digit, and so lies inside neither a word nor a
   * UTF-8 sequence. Neighbouring ranks find the same one without a message.
   */
  private long cutFrom(long offset, long size) throws BadTextException {
    for (long start = offset; start < size; start += bytes.limit()) {
      load(start, size);
      for (int i = 0; i < bytes.limit(); i++) {
        if (bytes.get(i) >= 0 && !Character.isLetterOrDigit(bytes.get(i))) {
          return start + i;
        }
      }
    }
    return size;
  }

  // Without a byte-order mark, English in UTF-16 is valid UTF-8, and would count as single letters.
  private void refuseUtf16(long size) throws BadTextException {
    load(0, Math.min(size, 8));
    if (UTF_16.matcher(ISO_8859_1.decode(bytes)).lookingAt()) {
      throw new BadTextException("is not UTF-8: the bytes at offset 0 look like UTF-16");
    }
  }

  private void load(long from, long limit) throws BadTextException {
    text.read(from, bytes.clear().limit((int) Math.min(CHUNK_BYTES, limit - from)));
    bytes.flip();
  }
}
