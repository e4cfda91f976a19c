package dev.oriel.target;

import dev.oriel.spi.DirectAccess;
import dev.oriel.spi.DirectAccess.Registration;
import dev.oriel.wire.Control;
import dev.oriel.wire.Limits;
import dev.oriel.wire.ProtocolViolation;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The keys with which origins reach this rank's part directly. A piece is registered when its key
 * is first asked for. A dead key would break its user's link, so none dies while it may be in use.
 */
public final class Keys {
  private final Exposure exposure;
  private final Map<Integer, Registration> pieces = new HashMap<>();
  private final BitSet holders = new BitSet();
  private boolean recalled;

  Keys(Exposure exposure) {
    this.exposure = exposure;
  }

  /**
   * Answers an origin with the key to a piece, or with the word that there is none.
   *
   * @param userMemory whether the part is the program's own memory
   */
  public void onRequest(int origin, int piece, boolean userMemory) {
    OriginSession session = exposure.session(origin);
    MemorySegment part = exposure.part.data();
    long start = piece * Limits.PIECE_BYTES;
    if (start < 0 || start >= part.byteSize()) {
      throw new ProtocolViolation("it asked for the key to memory outside the window");
    }
    Registration registration = recalled ? null : pieces.get(piece);
    // The file system would not see what an adapter writes to the pages of a mapped file.
    if (registration == null && !recalled && part.isNative() && !(userMemory && part.isMapped())) {
      long length = Math.min(Limits.PIECE_BYTES, part.byteSize() - start);
      registration = register(origin, part.asSlice(start, length), userMemory);
    }
    if (registration == null) {
      session.send(new Control.Key(piece, false, 0, 0));
    } else {
      pieces.put(piece, registration);
      holders.set(origin);
      session.send(new Control.Key(piece, true, part.address() + start, registration.key()));
    }
  }

  /** Learns that an origin will not use its keys again: it has said so, or it has been cut off. */
  public void onSurrender(int origin) {
    holders.clear(origin);
    if (recalled && holders.isEmpty()) {
      destroy();
    }
  }

  /** Returns whether no adapter can reach the memory. */
  public boolean areDestroyed() {
    return pieces.isEmpty();
  }

  /** Gives out no more keys, and destroys those that are out once they have come back. */
  void recall() {
    if (!recalled) {
      recalled = true;
      holders.stream().forEach(origin -> exposure.session(origin).send(new Control.Recall()));
      if (holders.isEmpty()) {
        destroy();
      }
    }
  }

  /** Needs no word from the holders: they have ended the window, or their links are closed. */
  public void destroy() {
    recalled = true;
    holders.clear();
    pieces.values().forEach(Registration::close);
    pieces.clear();
  }

  private @Nullable Registration register(int origin, MemorySegment memory, boolean userMemory) {
    DirectAccess link = exposure.target.peers.directAccess(origin);
    try {
      return link == null ? null : link.register(memory, userMemory);
    } catch (IOException e) {
      exposure.target.peers.warn(
          "a window's memory cannot be registered, so its data goes in messages: "
              + e.getMessage());
      return null;
    }
  }
}
