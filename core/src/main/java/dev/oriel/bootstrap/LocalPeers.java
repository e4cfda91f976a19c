package dev.oriel.bootstrap;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.Transport;
import dev.oriel.config.Settings;
import dev.oriel.shm.LocalProcess;
import dev.oriel.shm.RingLink;
import dev.oriel.shm.SharedFile;
import dev.oriel.shm.SharedFile.Ticket;
import dev.oriel.shm.SharedMemory;
import dev.oriel.spi.Link;
import dev.oriel.wire.PeerIds;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Which ranks run on this host and may share memory with this one, and the links to those. */
@SuppressWarnings("MustBeClosedChecker") // A link closes its arena.
public final class LocalPeers {
  public final SharedMemory sharedMemory;

  private final Settings settings;
  private final AddressBook addressBook;
  private final boolean willing;

  public LocalPeers(Settings settings, AddressBook addressBook, SharedMemory sharedMemory) {
    this.sharedMemory = sharedMemory;
    this.settings = settings;
    this.addressBook = addressBook;
    Transport transport = settings.transport();
    willing =
        (transport == Transport.AUTO || transport == Transport.SHM)
            && sharedMemory.isUsable(settings.sharedMemoryFolder());
  }

  /** Returns whether this rank uses shared memory without being asked to. */
  public boolean isWilling() {
    return willing;
  }

  /** Returns whether failing to share memory is an error. */
  public boolean isRequired() {
    return settings.transport() == Transport.SHM;
  }

  public boolean isOnThisHost(int worldRank) {
    return addressBook.member(worldRank).host() == addressBook.member(addressBook.self()).host();
  }

  /** Returns a number that is equal for ranks that can map each other's files. */
  public long sharingDomain() {
    return addressBook.member(addressBook.self()).host() ^ LocalProcess.accessRights();
  }

  public int ranksOnHost() {
    return (int) addressBook.latest().filter(this::isOnThisHost).count();
  }

  /** Returns whether to try sharing with a rank. Only mapping its file proves that it can work. */
  public boolean mayShareWith(int worldRank) {
    return willing
        && isOnThisHost(worldRank)
        && addressBook.member(worldRank).endpoints().containsKey(Transport.SHM.name());
  }

  /** Throws if shared memory is required and plainly cannot reach every rank. */
  public void checkRequirement() {
    for (int rank : addressBook.latest().toArray()) {
      if (isRequired() && !mayShareWith(rank)) {
        String reason =
            !willing
                ? settings.sharedMemoryFolder() + " is not a writable folder, or there is no /proc"
                : "rank "
                    + PeerIds.rank(rank)
                    + (isOnThisHost(rank) ? " does not use it" : " is on another host");
        throw new RmaException(
            ErrorClass.RMA_SHARED, "the transport is shm, but memory cannot be shared: " + reason);
      }
    }
  }

  /** At the dialer: prepares shared memory for the link to a rank, if there can be any. */
  @Nullable RingOffer offer(int rank) {
    if (!mayShareWith(rank)) {
      return null;
    }
    Arena arena = Arena.ofShared();
    try {
      return new RingOffer(
          sharedMemory.create(
              settings.sharedMemoryFolder(), RingLink.fileBytes(ranksOnHost()), arena),
          arena);
    } catch (IOException _) {
      arena.close();
      return null;
    }
  }

  /** At the acceptor: takes what was offered, or returns null if it cannot. */
  @Nullable Link take(Link socket, List<Long> ticket) {
    if (!willing || ticket.size() != Ticket.NUMBERS) {
      return null;
    }
    Arena arena = Arena.ofShared();
    try {
      long[] numbers = ticket.stream().mapToLong(number -> number).toArray();
      return new RingLink(socket, sharedMemory.map(Ticket.of(numbers, 0), arena), arena, false);
    } catch (IOException _) {
      arena.close();
      return null;
    }
  }

  /** Both ranks take it or neither. Exactly one of its last two methods is called. */
  record RingOffer(SharedFile file, Arena arena) {
    /** Returns what the acceptor needs in order to take it. Never empty. */
    List<Long> ticket() {
      return Arrays.stream(file.ticket().numbers()).boxed().toList();
    }

    Link accepted(Link socket) {
      file.close();
      return new RingLink(socket, file.memory(), arena, true);
    }

    void declined() {
      file.close();
      arena.close();
    }
  }
}
