package dev.oriel.it.property;

import dev.oriel.LockType;
import dev.oriel.it.property.Part.Zone;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Writes a phase in which ranks lock at their own pace, and contend. */
final class Locks {
  private final Job job;
  private final Dice dice;
  private final List<Claim> claims = new ArrayList<>();
  private final Map<Integer, Contest> contests = new HashMap<>();
  private final int favourite;

  private Locks(Job job) {
    this.job = job;
    this.dice = job.dice;
    favourite = dice.pick(job.ranks);
  }

  static void write(Job job) {
    var phase = new Locks(job);
    phase.claim(job.layOut());
    job.barrier();
    for (int origin : job.ranks) {
      for (int left = job.dice.between(1, 5); left > 0; left--) {
        phase.epoch(origin);
      }
    }
    job.barrier();
    job.ranks.stream()
        .filter(phase.contests::containsKey)
        .forEach(r -> phase.contests.get(r).end());
    job.parts.forEach(job::check);
  }

  private void claim(List<Zone> zones) {
    for (Part part : job.parts) {
      var own = new ArrayList<>(zones.stream().filter(zone -> zone.part() == part).toList());
      if (own.size() >= 2 && !dice.oneIn(4)) {
        Zone guarded = own.remove(dice.between(0, own.size() - 1));
        Zone stamped = own.remove(dice.between(0, own.size() - 1));
        contests.put(part.rank, new Contest(job, guarded, stamped));
      }
      own.forEach(zone -> claims.add(Claim.random(dice, zone, job.ranks)));
    }
  }

  private void epoch(int origin) {
    Script script = job.scripts.get(origin);
    var access = new Access(dice, script, true);
    if (dice.oneIn(5)) {
      script.add("lockAll", rank -> rank.window.lockAll());
      dice.shuffled(job.ranks.size()).forEach(target -> enter(origin, target, false, access));
      access.operate(origin, claims);
      access.complete("unlockAll", rank -> rank.window.unlockAll());
      return;
    }
    // Locks that are taken in the order of ranks cannot deadlock (L2).
    List<Integer> targets =
        dice.oneIn(3)
            ? job.ranks.stream().filter(_ -> dice.oneIn(2)).toList()
            : List.of(dice.oneIn(3) ? dice.pick(job.ranks) : favourite);
    for (int target : targets) {
      boolean exclusive = !dice.oneIn(3);
      LockType type = exclusive ? LockType.EXCLUSIVE : LockType.SHARED;
      if (dice.oneIn(3)) {
        script.add("lock(%s, %d)".formatted(type, target), rank -> rank.window.lock(type, target));
      } else {
        script.add(
            "lockLazily(%s, %d)".formatted(type, target),
            rank -> rank.window.lockLazily(type, target));
      }
      enter(origin, target, exclusive, access);
    }
    access.operate(origin, Claim.on(targets, claims));
    for (int index : dice.shuffled(targets.size())) {
      int target = targets.get(index);
      access.complete("unlock(" + target + ")", target, rank -> rank.window.unlock(target));
    }
  }

  private void enter(int origin, int target, boolean exclusive, Access access) {
    if (contests.containsKey(target) && !dice.oneIn(5)) {
      contests.get(target).enter(origin, exclusive, access);
    }
  }
}
