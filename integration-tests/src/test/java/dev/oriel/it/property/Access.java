package dev.oriel.it.property;

import dev.oriel.Communicator;
import dev.oriel.Op;
import dev.oriel.it.property.Operation.Kind;
import dev.oriel.it.property.Part.Zone;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Writes the inside of one access epoch, in which no two incomplete operations conflict (A5). */
final class Access {
  /** The bytes of a zone that incomplete operations touch. */
  private record Pending(BitSet got, BitSet put, BitSet atomic) {
    boolean conflicts(Kind kind, BitSet bytes) {
      return bytes.intersects(put)
          || (kind != Kind.GET && bytes.intersects(got))
          || (!kind.isAtomic() && bytes.intersects(atomic));
    }

    void add(Kind kind, BitSet bytes) {
      (kind.isAtomic() ? atomic : kind == Kind.PUT ? put : got).or(bytes);
    }
  }

  private final Dice dice;
  private final Script script;
  private final boolean passive;
  private final Map<Zone, Pending> pending;

  Access(Dice dice, Script script, boolean passive) {
    this(dice, script, passive, new HashMap<>());
  }

  private Access(Dice dice, Script script, boolean passive, Map<Zone, Pending> pending) {
    this.pending = pending;
    this.dice = dice;
    this.script = script;
    this.passive = passive;
  }

  /** Adds a few operations on the zones that admit the origin, and under locks some waiting. */
  void operate(int origin, List<Claim> claims) {
    List<Claim> open = claims.stream().filter(claim -> claim.admits(origin)).toList();
    Claim claim = null;
    for (int left = open.isEmpty() ? 0 : dice.between(0, 7); left > 0; left--) {
      claim = claim == null || dice.oneIn(2) ? dice.pick(open) : claim;
      addOperation(claim);
      int target = claim.zone().part().rank;
      switch (dice.between(passive ? 0 : 4, 19)) {
        case 0 -> flush(target);
        case 1 -> flushLocal(target);
        case 2, 3 -> {
          Rank.Waiting waiting = dice.pick(List.of(Rank.Waiting.values()));
          script.add(waiting + " on the requests", rank -> rank.awaitRequests(waiting));
        }
        case 4 ->
            script.add("put to PROC_NULL", r -> r.window.putLong(Communicator.PROC_NULL, 0, 1));
        case 5, 6 -> drawTicket(claim.zone().part());
        case 7, 8, 9 -> addSeries(claim);
        default -> {}
      }
    }
  }

  void flush(int target) {
    boolean all = dice.oneIn(3);
    pending.keySet().removeIf(zone -> all || zone.part().rank == target);
    if (all) {
      complete("flushAll", rank -> rank.window.flushAll());
    } else {
      complete("flush(" + target + ")", target, rank -> rank.window.flush(target));
    }
  }

  /** Adds a call that completes all operations at the origin. */
  void complete(String text, Consumer<Rank> call) {
    script.add(text, call.andThen(Rank::completedAll));
  }

  /** Adds a call that completes the operations on one target at the origin. */
  void complete(String text, int target, Consumer<Rank> call) {
    script.add(text, call.andThen(rank -> rank.completed(target)));
  }

  private void flushLocal(int target) {
    pending.entrySet().stream()
        .filter(entry -> entry.getKey().part().rank == target)
        .forEach(entry -> entry.getValue().got.clear());
    if (dice.oneIn(3)) {
      complete("flushLocalAll", rank -> rank.window.flushLocalAll());
    } else {
      complete("flushLocal(" + target + ")", target, rank -> rank.window.flushLocal(target));
    }
  }

  /** Who draws which ticket is open, but the sum of all that are drawn is not. */
  private void drawTicket(Part part) {
    part.increment(Part.TICKETS);
    script.add(
        "draw a ticket at rank " + part.rank,
        rank ->
            rank.tickets +=
                rank.window.fetchAndAdd(part.rank, rank.displacement(part, 0, Part.TICKETS), 1));
  }

  private void addOperation(Claim claim) {
    Zone zone = claim.zone();
    Element element = zone.element();
    Kind kind =
        switch (claim) {
          case Claim.Owned _ -> dice.pick(List.of(Kind.values()));
          case Claim.Read _ -> dice.oneIn(3) ? Kind.GET_ACCUMULATE : Kind.GET;
          case Claim.Combined _ -> Kind.ACCUMULATE;
        };
    Place place = place(zone, kind == Kind.COMPARE_AND_SWAP);
    if (kind == Kind.COMPARE_AND_SWAP
        && !(element.canCompareAndSwap()
            && place.shape().plain
            && place.shape().offsets.length > 0)) {
      kind = Kind.GET_ACCUMULATE;
    }
    add(claim, kind, op(claim, kind), place, !dice.oneIn(3));
  }

  /** Adds stores of one number after another, which travel together. They are listed as one. */
  private void addSeries(Claim claim) {
    Zone zone = claim.zone();
    Element element = zone.element();
    if (claim instanceof Claim.Read || !Element.SCALARS.contains(element)) {
      return;
    }
    Kind kind = claim instanceof Claim.Owned && dice.oneIn(2) ? Kind.PUT : Kind.ACCUMULATE;
    Op op = op(claim, kind);
    int count = Math.min(zone.size() / element.size, dice.between(2, dice.oneIn(3) ? 6000 : 40));
    var series = new Access(dice, new Script("a series"), passive, pending);
    Shape one = Shape.plain(element, 1);
    for (int i = 0; i < count; i++) {
      series.add(claim, kind, op, Place.at(zone, zone.from() + i * element.size, one), true);
    }
    script.add(
        "series: %s %s of %d %s (rank %d, byte %d)"
            .formatted(kind, op, count, element, zone.part().rank, zone.from()),
        series.script::run);
  }

  /** Flushes first if the operation would conflict. Without a lock it is then left out. */
  private void add(Claim claim, Kind kind, Op wanted, Place place, boolean prefersScalar) {
    Zone zone = claim.zone();
    Op op = wanted;
    if (op != Op.NO_OP && op != Op.REPLACE && !zone.element().isExact(place.read())) {
      if (claim instanceof Claim.Combined) {
        return;
      }
      op = Op.REPLACE;
    }
    if (claim instanceof Claim.Owned) {
      BitSet touched = place.touched();
      if (pendingOn(zone).conflicts(kind, touched)) {
        if (!passive) {
          return;
        }
        flush(place.target());
      }
      pendingOn(zone).add(kind, touched);
    }
    var operation = new Operation(dice, kind, op, place, passive, prefersScalar);
    script.add(operation.toString(), operation::issue);
  }

  private Op op(Claim claim, Kind kind) {
    if (claim instanceof Claim.Combined combined) {
      return combined.op();
    } else if (claim instanceof Claim.Read
        || kind == Kind.GET
        || (kind == Kind.GET_ACCUMULATE && dice.oneIn(6))) {
      return Op.NO_OP;
    } else if (kind == Kind.PUT || kind == Kind.COMPARE_AND_SWAP || dice.oneIn(6)) {
      return Op.REPLACE;
    }
    return dice.pick(claim.zone().element().ops());
  }

  /** Returns a target buffer within the zone: one element, a few, or up to all of them. */
  private Place place(Zone zone, boolean single) {
    int extent = zone.element().extent;
    int room = zone.size() / extent;
    int count =
        switch (single ? 0 : dice.between(0, 3)) {
          case 0 -> 1;
          case 1, 2 -> dice.between(0, 24);
          default -> dice.between(room / 2, room);
        };
    for (count = Math.min(count, room); ; count /= 2) {
      Shape shape =
          count == 1 && (single || dice.oneIn(2))
              ? Shape.plain(zone.element(), 1)
              : Shape.random(dice, zone.element(), count);
      int slack = zone.size() - (shape.high - shape.low);
      if (slack >= 0) {
        // Half of them keep to the zone's first bytes, so that they meet.
        int skipped = dice.oneIn(2) ? 0 : dice.between(0, slack / extent) * extent;
        return Place.at(zone, zone.from() + skipped - shape.low, shape);
      }
    }
  }

  private Pending pendingOn(Zone zone) {
    return pending.computeIfAbsent(
        zone, _ -> new Pending(new BitSet(), new BitSet(), new BitSet()));
  }
}
