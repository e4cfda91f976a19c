package dev.oriel.it.property;

import dev.oriel.Op;
import dev.oriel.it.property.Part.Zone;
import java.util.List;

/**
 * What origins may do to a zone for one epoch. Each kind makes the outcome the same in whatever
 * order they run, so that a sequential model can predict it.
 */
sealed interface Claim {
  Zone zone();

  /** One origin does what it likes. */
  record Owned(Zone zone, int origin) implements Claim {}

  /** All origins read. */
  record Read(Zone zone) implements Claim {}

  /** All origins accumulate with one op that commutes. */
  record Combined(Zone zone, Op op) implements Claim {}

  static Claim random(Dice dice, Zone zone, List<Integer> origins) {
    return switch (origins.isEmpty() ? 0 : dice.between(0, 5)) {
      case 0 -> new Read(zone);
      case 1 -> new Combined(zone, dice.pick(zone.element().commutingOps()));
      default -> new Owned(zone, dice.pick(origins));
    };
  }

  static List<Claim> on(List<Integer> targets, List<Claim> claims) {
    return claims.stream().filter(claim -> targets.contains(claim.zone().part().rank)).toList();
  }

  default boolean admits(int origin) {
    return !(this instanceof Owned owned) || owned.origin == origin;
  }
}
