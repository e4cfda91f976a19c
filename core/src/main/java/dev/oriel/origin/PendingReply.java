package dev.oriel.origin;

import dev.oriel.memory.Span;
import dev.oriel.wire.Fault;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** A reply that the target owes, and where it goes. Pooled, so that a fetch allocates nothing. */
public final class PendingReply {
  enum Kind {
    GRANT,
    ACK,
    /** A number for the thread that waits for it, which then recycles the answer. */
    VALUE,
    DATA,
    /** A transaction's results, for the outcome that keeps this. */
    LONGS,
    /** The end of a direct operation on the caller's own buffer. */
    IN_PLACE
  }

  Kind kind = Kind.ACK;

  /** The operations up to this one are complete once the answer is in. */
  long ticket;

  int cost;
  int missingBytes;
  long position;
  @Nullable MemorySegment segment;
  @Nullable Span span;
  @Nullable Transfer transfer;
  long value;
  long @Nullable [] longs;
  @Nullable Fault fault;

  public long ticket() {
    return ticket;
  }
}
