package dev.oriel.global;

import java.util.Collections;
import java.util.List;

/**
 * Says that a codec has thrown on items that have left a {@link GlobalQueue}, and holds all that
 * the call has taken. Its cause is the codec's first exception.
 */
public final class UndecodedItemsException extends IllegalStateException {
  private static final long serialVersionUID = 1;

  private final transient List<?> decoded;
  private final transient List<byte[]> undecoded;

  UndecodedItemsException(List<?> decoded, List<byte[]> undecoded, RuntimeException cause) {
    super(
        "the codec cannot decode %d of the %d items taken: %s"
            .formatted(undecoded.size(), decoded.size() + undecoded.size(), cause),
        cause);
    this.decoded = Collections.unmodifiableList(decoded);
    this.undecoded = List.copyOf(undecoded);
  }

  /** Returns the items that the codec could decode, oldest first. */
  public List<?> decoded() {
    return decoded;
  }

  /** Returns the bytes of the other items, oldest first. */
  public List<byte[]> undecoded() {
    return undecoded;
  }
}
