package dev.oriel.window;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.bootstrap.LocalPeers;
import dev.oriel.config.Settings;
import dev.oriel.memory.Mappings;
import dev.oriel.memory.Part;
import dev.oriel.shm.SharedFile;
import dev.oriel.shm.SharedFile.Ticket;
import dev.oriel.shm.SharedMemory;
import dev.oriel.spi.Log;
import dev.oriel.support.Platform;
import dev.oriel.wire.Team;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The parts of one window that this process can load and store: its own, and those that it has
 * mapped. Arenas hold them, so that a thread which uses one after the window's release gets an
 * exception and not a crash.
 */
public final class WindowMemory {
  static final int PAGE = 4096;

  private static final long FIRST_NAP_NANOS = 1_000_000;
  private static final long LAST_NAP_NANOS = 1_000_000_000;

  final SharedMemory sharedMemory;

  private final Settings settings;
  private final Platform platform;
  private final LocalPeers localPeers;
  private final Team team;
  private volatile NavigableMap<Integer, Part> parts = new TreeMap<>();
  private @Nullable Arena arena;

  /** Holds the parts of other ranks. In a shared window, which is one mapping, it is the same. */
  private @Nullable Arena others;

  private @Nullable SharedFile offered;
  private long offsetInFile;

  public WindowMemory(Settings settings, Platform platform, LocalPeers localPeers, Team team) {
    this.settings = settings;
    this.platform = platform;
    this.localPeers = localPeers;
    this.team = team;
    sharedMemory = localPeers.sharedMemory;
  }

  public Part own() {
    return parts.getOrDefault(team.rank(), Part.NONE);
  }

  @Nullable Part part(int member) {
    return parts.get(member);
  }

  /** Returns a rank's part if this process maps it, and otherwise no bytes. */
  public MemorySegment data(int member) {
    return parts.getOrDefault(member, Part.NONE).data();
  }

  MemorySegment cell(int member, int slot) {
    Part part = parts.get(member);
    return part == null ? MemorySegment.NULL : part.cell(slot);
  }

  int[] localRanks() {
    return parts.keySet().stream().mapToInt(rank -> rank).toArray();
  }

  /** Returns the file that this rank offers, if any. */
  Ticket ticket() {
    return offered == null ? Ticket.NONE : offered.ticket();
  }

  /** Returns where the data starts in the offered file. */
  long offsetInFile() {
    return offsetInFile;
  }

  public void adopt(MemorySegment memory) {
    parts.put(team.rank(), Part.unshared(memory, team.worldRank(team.rank())));
  }

  /** Allocates this rank's part: in a file if a neighbour could map it, and else in private. */
  void allocate(long size, long alignment) {
    if (IntStream.range(0, team.size())
        .anyMatch(rank -> rank != team.rank() && localPeers.mayShareWith(team.worldRank(rank)))) {
      try {
        MemorySegment file = offer(1, size, alignment);
        add(team.rank(), file, 0, offsetInFile, size);
        return;
      } catch (IOException e) {
        if (localPeers.isRequired()) {
          throw noRoom(e);
        }
      }
    }
    try {
      adopt(arena().allocate(size, alignment));
    } catch (OutOfMemoryError | IllegalArgumentException e) {
      throw new RmaException(ErrorClass.NO_MEM, "cannot allocate " + size + " bytes", e);
    }
  }

  /** Maps another rank's allocated part if that is possible, or required. */
  void map(int member, Ticket ticket, long offset, long size) {
    if (!ticket.equals(Ticket.NONE) && localPeers.mayShareWith(team.worldRank(member))) {
      try {
        others = others != null ? others : newArena();
        add(member, sharedMemory.map(ticket, others), 0, offset, size);
      } catch (IOException e) {
        if (localPeers.isRequired()) {
          throw notShared(member, e);
        }
      }
    }
  }

  /** Creates the one file of a shared window, with room for every rank's locks and data. */
  void offerAll(long dataBytes, long alignment) {
    try {
      offer(team.size(), dataBytes, alignment);
    } catch (IOException e) {
      throw noRoom(e);
    }
  }

  /** Maps rank 0's file of a shared window. The parts start at these offsets in it. */
  void mapAll(Ticket ticket, IntToLongFunction offsets, IntToLongFunction sizes) {
    others = arena();
    try {
      MemorySegment file = offered != null ? offered.memory() : sharedMemory.map(ticket, arena());
      for (int member = 0; member < team.size(); member++) {
        add(member, file, member, offsets.applyAsLong(member), sizes.applyAsLong(member));
      }
    } catch (IOException e) {
      throw notShared(0, e);
    }
  }

  /** Closes the offered file, once every rank has had its chance to map it. */
  void endOffer() {
    if (offered != null) {
      offered.close();
    }
  }

  void release() {
    endOffer();
    // Replaced and not cleared, since readers take no lock.
    parts = new TreeMap<>();
    close(others, () -> close(arena, () -> {}));
  }

  /** Makes sure that no thread can store into another rank's part, and then runs an action. */
  void unmapOthers(Runnable then) {
    close(others, then);
  }

  private void close(@Nullable Arena memory, Runnable then) {
    if (tryClose(memory)) {
      then.run();
      return;
    }
    try {
      platform.startDaemon("oriel-release", () -> closeWhenUnused(memory, then));
    } catch (RmaException e) {
      Log.warn("a window's memory stays allocated, because some I/O was still using it", e);
    }
  }

  /** Fails while a thread is in native code with some of the memory, to copy it or for I/O. */
  private static boolean tryClose(@Nullable Arena memory) {
    try {
      if (memory != null && memory.scope().isAlive()) {
        memory.close();
      }
      return true;
    } catch (IllegalStateException _) {
      return false;
    }
  }

  private void closeWhenUnused(@Nullable Arena memory, Runnable then) {
    for (long nap = FIRST_NAP_NANOS; !tryClose(memory); nap = Math.min(2 * nap, LAST_NAP_NANOS)) {
      platform.park(nap);
    }
    then.run();
  }

  private MemorySegment offer(int headers, long dataBytes, long alignment) throws IOException {
    long start = Math.ceilDiv(headerAt(headers), PAGE) * PAGE;
    long slack = Math.max(0, alignment - PAGE);
    offered =
        sharedMemory.create(settings.sharedMemoryFolder(), start + slack + dataBytes, arena());
    offsetInFile = start + Math.floorMod(-(offered.memory().address() + start), alignment);
    return offered.memory();
  }

  private void add(int member, MemorySegment file, int header, long offset, long size) {
    MemorySegment locks = file.asSlice(headerAt(header), Part.HEADER_BYTES);
    parts.put(member, Part.of(file.asSlice(offset, size), locks, team.worldRank(team.rank())));
  }

  private static long headerAt(int index) {
    return SharedFile.HEADER_BYTES + (long) index * Part.HEADER_BYTES;
  }

  private Arena arena() {
    arena = arena != null ? arena : newArena();
    return arena;
  }

  @SuppressWarnings("MustBeClosedChecker") // Closed by release.
  private static Arena newArena() {
    Arena made = Arena.ofShared();
    Mappings.trust(made.scope());
    return made;
  }

  private static RmaException noRoom(IOException e) {
    return new RmaException(
        ErrorClass.NO_MEM, "cannot allocate shared memory: " + e.getMessage(), e);
  }

  private static RmaException notShared(int member, IOException e) {
    return new RmaException(
        SharedFile.isOutOfReach(e) ? ErrorClass.RMA_SHARED : ErrorClass.NO_MEM,
        "cannot map rank " + member + "'s memory: " + e.getMessage(),
        e);
  }
}
