package dev.oriel;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The envelope of a tagged message. Immutable. Later releases may add to it. */
public final class Status {
  private final int source;
  private final int tag;
  private final long byteSize;

  /** Creates an envelope, such as one for a test to compare with. */
  public Status(int source, int tag, long byteSize) {
    this.source = source;
    this.tag = tag;
    this.byteSize = byteSize;
  }

  /** Returns the sender's rank in the communicator. */
  public int source() {
    return source;
  }

  /** Returns the sender's tag. */
  public int tag() {
    return tag;
  }

  /** Returns the length of the message. */
  public long byteSize() {
    return byteSize;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Status status
        && source == status.source
        && tag == status.tag
        && byteSize == status.byteSize;
  }

  @Override
  public int hashCode() {
    return Objects.hash(source, tag, byteSize);
  }

  @Override
  public String toString() {
    return "Status[source=" + source + ", tag=" + tag + ", byteSize=" + byteSize + "]";
  }
}
