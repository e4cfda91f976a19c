package dev.oriel.runtime;

import dev.oriel.shm.LocalProcess;
import dev.oriel.shm.RingLink;
import dev.oriel.shm.SharedFile;
import dev.oriel.shm.SharedFile.Ticket;
import dev.oriel.shm.SharedMemory;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.ref.Reference;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/** One rank's process, and the files that it offers. A file is plain memory. */
final class SimulatedMemory extends SharedMemory {
  private final Simulation simulation;
  private final int rank;
  private final SplittableRandom random;
  private final boolean unreliable;
  private final Map<Ticket, MemorySegment> offered = new HashMap<>();
  private long files;

  SimulatedMemory(Simulation simulation, int rank, SplittableRandom random, boolean unreliable) {
    this.simulation = simulation;
    this.rank = rank;
    this.random = random;
    this.unreliable = unreliable;
  }

  @Override
  public boolean isUsable(Path folder) {
    return true;
  }

  @Override
  public LocalProcess self() {
    return new LocalProcess(rank + 1L, 1);
  }

  @Override
  public boolean hasExited(LocalProcess process) {
    return simulation.hasExited(rankOf(process));
  }

  @Override
  public SharedFile create(Path folder, long bytes, Arena arena) {
    // A link gets the rings of a crowded host, which are small enough to fill and to wrap.
    boolean link =
        IntStream.rangeClosed(1, simulation.ranksOnHostOf(rank))
            .anyMatch(ranks -> bytes == RingLink.fileBytes(ranks));
    MemorySegment file =
        Arena.ofAuto().allocate(link ? RingLink.fileBytes(Short.MAX_VALUE) : bytes, 4096);
    var ticket = new Ticket(self(), ++files, 0, 0);
    offered.put(ticket, file);
    return new SharedFile(() -> offered.remove(ticket), ticket, view(file, arena));
  }

  @Override
  public MemorySegment map(Ticket ticket, Arena arena) throws IOException {
    MemorySegment file = simulation.memory(rankOf(ticket.owner())).offered.get(ticket);
    if (file == null || hasExited(ticket.owner()) || (unreliable && random.nextInt(8) == 0)) {
      throw new NoSuchFileException("its file is not there");
    }
    return view(file, arena);
  }

  /** Like a mapping, a view ends with its arena, and keeps the file until then. */
  @SuppressWarnings({"restricted", "ReachabilityFenceUsage"})
  private static MemorySegment view(MemorySegment file, Arena arena) {
    return file.reinterpret(arena, _ -> Reference.reachabilityFence(file));
  }

  private static int rankOf(LocalProcess process) {
    return (int) process.pid() - 1;
  }
}
