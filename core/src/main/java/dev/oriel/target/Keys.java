package dev.oriel.target;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import dev.oriel.WindowFlavor;
import dev.oriel.spi.DirectAccess;
import dev.oriel.spi.DirectAccess.Registration;
import dev.oriel.wire.Control;
import dev.oriel.wire.Limits;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The keys with which origins reach this rank's part directly, one for each piece of it.
 *
 * <p>An origin gets those of the first pieces before its first epoch opens, so that it never needs
 * this rank's CPU for them. It asks for the others. A dead key would break its user's link, so none
 * dies until its holders have handed it back.
 */
public final class Keys {
  /** What a window offers unasked in its whole life. Each offer pins memory, and slows a detach. */
  private static final int OFFERED_PIECES = 256;

  private static final long OFFERED_BYTES = 1 << 30;

  /** An adapter has only so many keys. */
  private static final int MAX_REGISTERED = 4096;

  /** An origin with direct access, and the place of its mark. */
  private record Holder(OriginSession session, DirectAccess link, int mark) {}

  private static final class Piece {
    final long start;
    final MemorySegment memory;
    final Set<Holder> holders = new LinkedHashSet<>();
    boolean offered;
    @Nullable Registration registration;

    Piece(long start, MemorySegment memory) {
      this.start = start;
      this.memory = memory;
    }
  }

  private final Exposure exposure;
  private final WindowFlavor flavor;
  private final Map<Integer, Holder> holders = new HashMap<>();
  private final TreeMap<Long, Piece> pieces = new TreeMap<>();

  /** The pieces that have been recalled, and whose keys are still out. */
  private final List<Piece> leaving = new ArrayList<>();

  /** A byte for each holder, which is not 0 while its death could tear a write. */
  private MemorySegment marks = MemorySegment.NULL;

  private @Nullable Registration marksRegistration;
  private Runnable onArenaClosing = () -> {};
  private int subscribed;
  private int registered;
  private int offersLeft = OFFERED_PIECES;
  private long offerBytesLeft = OFFERED_BYTES;
  private boolean withdrawn;

  Keys(Exposure exposure, WindowFlavor flavor) {
    this.exposure = exposure;
    this.flavor = flavor;
  }

  /** Says what the thread that closes the arena of registered memory must do first. */
  public void onArenaClosing(Runnable action) {
    onArenaClosing = action;
  }

  /** Sends the keys that are on offer to an origin that has direct access, once. */
  void subscribe(int origin, OriginSession session) {
    DirectAccess link = exposure.target.peers.directAccess(origin);
    if (link == null
        || flavor == WindowFlavor.SHARED
        || holders.containsKey(origin)
        || subscribed == exposure.team.size()) {
      return;
    }
    var holder = new Holder(session, link, subscribed++);
    holders.put(origin, holder);
    if (subscribed > 1) {
      pieces.values().stream()
          .filter(piece -> piece.offered)
          .forEach(piece -> give(piece, holder, false));
    } else if (exposure.regions == null) {
      offer(0, exposure.part.data());
    } else {
      exposure.regions.all().forEach(this::onAttached);
    }
  }

  void onAttached(MemorySegment region) {
    if (!holders.isEmpty()) {
      offer(region.address(), region);
    }
  }

  /** Answers an origin with the key to the piece that holds a byte, or says that there is none. */
  public void onRequest(int origin, long offset) {
    OriginSession session = exposure.session(origin);
    Holder holder = holders.get(origin);
    MemorySegment region =
        exposure.regions == null ? exposure.part.data() : exposure.regions.at(offset);
    long base = exposure.regions == null || region == null ? 0 : region.address();
    if (holder == null || region == null || offset < base || offset - base >= region.byteSize()) {
      session.send(new Control.Key(offset, 0, 0, 0, 0, 0, true));
    } else {
      give(piece(base, region, offset - base), holder, true);
    }
  }

  /** Learns that an origin will not use its key to a piece again. */
  public void onSurrender(int origin, long start) {
    Holder holder = holders.get(origin);
    for (int i = 0; holder != null && i < leaving.size(); i++) {
      Piece piece = leaving.get(i);
      if (piece.start == start && piece.holders.remove(holder)) {
        if (piece.holders.isEmpty()) {
          unregister(leaving.remove(i));
        }
        return;
      }
    }
  }

  /**
   * Forgets an origin whose link is closed, and returns whether it was in the middle of a write.
   */
  boolean onFailed(int origin) {
    Holder holder = holders.remove(origin);
    if (holder == null) {
      return false;
    }
    pieces.values().forEach(piece -> piece.holders.remove(holder));
    leaving.forEach(piece -> piece.holders.remove(holder));
    leaving.stream().filter(piece -> piece.holders.isEmpty()).forEach(this::unregister);
    leaving.removeIf(piece -> piece.holders.isEmpty());
    return marksRegistration != null && marks.get(JAVA_BYTE, holder.mark) != 0;
  }

  /** Learns that an origin has reported the tear of the write that its mark may stand for. */
  void clearMark(int origin) {
    Holder holder = holders.get(origin);
    if (holder != null && marksRegistration != null) {
      marks.set(JAVA_BYTE, holder.mark, (byte) 0);
    }
  }

  /** Returns whether no adapter can reach the memory that has been recalled. */
  public boolean areBack() {
    return leaving.stream().allMatch(piece -> piece.registration == null);
  }

  /** Recalls the keys to a region that has been detached. */
  void recall(MemorySegment region) {
    if (region.isNative() && !pieces.isEmpty()) {
      long start = region.address();
      List.copyOf(pieces.subMap(start, start + region.byteSize()).values()).forEach(this::recall);
    }
  }

  /** Recalls the keys to memory whose arena is closed. */
  public void recallClosed() {
    pieces.values().stream()
        .filter(piece -> !piece.memory.scope().isAlive())
        .toList()
        .forEach(this::recall);
  }

  /** Recalls all keys, and gives out no more. */
  void recallAll() {
    withdrawn = true;
    List.copyOf(pieces.values()).forEach(this::recall);
  }

  /** Destroys the recalled keys without a word from their holders, whose links that may break. */
  public void destroyRecalled() {
    leaving.forEach(this::unregister);
  }

  /** Needs no word from the holders: they have ended the window, or their links are closed. */
  void destroy() {
    withdrawn = true;
    destroyRecalled();
    pieces.values().forEach(this::unregister);
    pieces.clear();
    leaving.clear();
    holders.clear();
    if (marksRegistration != null) {
      marksRegistration.close();
      marksRegistration = null;
    }
  }

  private void recall(Piece piece) {
    pieces.remove(piece.start);
    piece.holders.forEach(holder -> holder.session.send(new Control.Recall(piece.start)));
    if (piece.holders.isEmpty()) {
      unregister(piece);
    } else {
      leaving.add(piece);
    }
  }

  private void offer(long base, MemorySegment region) {
    for (long at = 0; at < region.byteSize() && canRegister(region); at += Limits.PIECE_BYTES) {
      long length = Math.min(Limits.PIECE_BYTES, region.byteSize() - at);
      if (offersLeft == 0 || length > offerBytesLeft) {
        return;
      }
      offersLeft--;
      offerBytesLeft -= length;
      Piece piece = piece(base, region, at);
      piece.offered = true;
      holders.values().forEach(holder -> give(piece, holder, false));
    }
  }

  /** Returns the piece that holds a byte of a region, or of the part, whose offset is base. */
  private Piece piece(long base, MemorySegment region, long byteAt) {
    long at = byteAt - byteAt % Limits.PIECE_BYTES;
    long length = Math.min(Limits.PIECE_BYTES, region.byteSize() - at);
    return pieces.computeIfAbsent(base + at, start -> new Piece(start, region.asSlice(at, length)));
  }

  /** The file system would not see what an adapter writes to the pages of a mapped file. */
  private boolean canRegister(MemorySegment memory) {
    return !withdrawn
        && memory.isNative()
        && memory.scope().isAlive()
        && !(isUserMemory() && memory.isMapped());
  }

  private boolean isUserMemory() {
    return flavor == WindowFlavor.CREATE || flavor == WindowFlavor.DYNAMIC;
  }

  private void give(Piece piece, Holder holder, boolean answers) {
    long length = piece.memory.byteSize();
    var key = new Control.Key(piece.start, length, 0, 0, 0, 0, answers);
    try {
      Registration registration = register(piece, holder.link);
      if (registration != null) {
        int markKey = registerMarks(holder.link).key(holder.link);
        key =
            new Control.Key(
                piece.start,
                length,
                piece.memory.address(),
                registration.key(holder.link),
                marks.address() + holder.mark,
                markKey,
                answers);
      }
    } catch (IOException e) {
      offersLeft = 0;
      exposure.target.peers.warn(
          "a window's memory cannot be registered, so its data goes in messages: "
              + e.getMessage());
    } catch (IllegalStateException _) {
      // Its arena has just been closed, which the frames will find.
    }
    piece.holders.add(holder);
    holder.session.send(key);
  }

  private @Nullable Registration register(Piece piece, DirectAccess link) throws IOException {
    if (!canRegister(piece.memory)) {
      return null;
    } else if (piece.registration == null && registered < MAX_REGISTERED) {
      piece.registration = link.expose(piece.memory, isUserMemory() ? onArenaClosing : null);
      registered++;
    }
    return piece.registration;
  }

  private Registration registerMarks(DirectAccess link) throws IOException {
    if (marksRegistration == null) {
      marks = Arena.ofAuto().allocate(exposure.team.size());
      marksRegistration = link.expose(marks, null);
    }
    return marksRegistration;
  }

  private void unregister(Piece piece) {
    if (piece.registration != null) {
      piece.registration.close();
      piece.registration = null;
      registered--;
    }
  }
}
