package dev.oriel.it.property;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.it.property.Part.Zone;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Two zones of a part that only its lock protects.
 *
 * <p>The order in which ranks win the lock is open. So the n-th exclusive holder, whoever it is,
 * runs the n-th script on the <em>guarded</em> zone, and the model knows every version of that.
 * Reading n waits for the grant. The <em>stamped</em> zone is written blindly instead, behind a
 * lazy lock, and must always hold one holder's stamp throughout.
 */
final class Contest {
  private final Job job;
  private final Part part;
  private final Zone guarded;
  private final Zone stamped;
  private final long firstTurn;
  private final List<Script> turns = new ArrayList<>();
  private final List<byte[]> versions = new ArrayList<>();
  private final Map<Integer, Byte> lastStamps = new HashMap<>();
  private byte stamps;

  Contest(Job job, Zone guarded, Zone stamped) {
    this.job = job;
    this.part = guarded.part();
    this.guarded = guarded;
    this.stamped = stamped;
    firstTurn = part.count(Part.TURNS);
    versions.add(guarded.contents());
    Arrays.fill(part.bytes, stamped.from(), stamped.to(), (byte) 0);
    job.store(stamped);
  }

  /** Adds what a holder of the lock does, once in its epoch. */
  void enter(int origin, boolean exclusive, Access access) {
    switch (exclusive ? job.dice.between(0, 4) : 0) {
      case 0 -> inspect(origin);
      case 1, 2 -> takeTurn(origin);
      default -> stamp(origin, access);
    }
  }

  /** Adds the owner's check of the last stamp, which leaves the zone as the model has it. */
  void end() {
    List<Byte> possible =
        lastStamps.isEmpty() ? List.of((byte) 0) : List.copyOf(lastStamps.values());
    job.scripts
        .get(part.rank)
        .add(
            "check that the stamp is one of " + possible,
            rank ->
                assertThat(stampOf(rank.own(part, stamped.region(), stamped.from(), stamped.to())))
                    .isIn(possible));
    job.store(stamped);
  }

  private void takeTurn(int origin) {
    var turn = new Script("turn %d at rank %d".formatted(part.count(Part.TURNS), part.rank));
    new Access(job.dice, turn, true).operate(origin, List.of(new Claim.Owned(guarded, origin)));
    part.increment(Part.TURNS);
    turns.add(turn);
    versions.add(guarded.contents());
    job.scripts.add(turn);
    job.scripts
        .get(origin)
        .add(
            "take the next turn at rank " + part.rank,
            rank -> {
              long at = rank.displacement(part, 0, Part.TURNS);
              long number = rank.window.getLong(part.rank, at);
              numbered(turns, number).run(rank);
              rank.window.putLong(part.rank, at, number + 1);
            });
  }

  private void stamp(int origin, Access access) {
    byte stamp = ++stamps;
    lastStamps.put(origin, stamp);
    int half = stamped.size() / 2;
    for (Place place :
        List.of(Place.bytes(stamped, 0, half), Place.bytes(stamped, half, stamped.size() - half))) {
      Storage storage = job.dice.pick(List.of(Storage.values()));
      int size = place.shape().offsets.length;
      job.scripts
          .get(origin)
          .add(
              "stamp %d (%s) from %s".formatted(stamp, place, storage),
              rank -> {
                MemorySegment source = storage.copyOf(new byte[size], rank.confined).fill(stamp);
                rank.window.put(
                    part.rank,
                    place.displacement(rank),
                    place.shape().type,
                    source,
                    Element.BYTE.type.contiguous(size));
                rank.issued(part.rank, null, () -> rank.release(source));
              });
      if (job.dice.oneIn(3)) {
        access.flush(part.rank);
      }
    }
  }

  private void inspect(int origin) {
    Storage storage = job.dice.pick(List.of(Storage.values()));
    job.scripts
        .get(origin)
        .add(
            "get rank %d's turn, guarded zone and stamp into %s".formatted(part.rank, storage),
            rank -> {
              long[] turn = new long[1];
              rank.window.get(part.rank, rank.displacement(part, 0, Part.TURNS), turn);
              MemorySegment version = get(rank, guarded, storage);
              MemorySegment stamp = get(rank, stamped, storage);
              rank.issued(
                  part.rank,
                  null,
                  () -> {
                    Rank.expect("version " + turn[0], version, numbered(versions, turn[0]));
                    assertThat(stampOf(stamp)).isBetween((byte) 0, stamps);
                  });
            });
  }

  private MemorySegment get(Rank rank, Zone zone, Storage storage) {
    Place place = Place.bytes(zone, 0, zone.size());
    MemorySegment copy = storage.copyOf(new byte[zone.size()], rank.confined).fill((byte) -1);
    rank.window.get(
        part.rank,
        place.displacement(rank),
        place.shape().type,
        copy,
        Element.BYTE.type.contiguous(zone.size()));
    return copy;
  }

  private <T> T numbered(List<T> list, long turn) {
    assertThat(turn).as("the turn").isBetween(firstTurn, firstTurn + list.size() - 1);
    return list.get((int) (turn - firstTurn));
  }

  private static byte stampOf(MemorySegment zone) {
    byte[] whole = new byte[(int) zone.byteSize()];
    Arrays.fill(whole, zone.get(JAVA_BYTE, 0));
    Rank.expect("a stamp", zone, whole);
    return whole[0];
  }
}
