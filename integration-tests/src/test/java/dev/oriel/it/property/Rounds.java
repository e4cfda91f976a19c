package dev.oriel.it.property;

import dev.oriel.Assertion;
import dev.oriel.LockType;
import dev.oriel.it.property.Part.Zone;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Writes the phases that go in rounds, between which the zones change hands. */
final class Rounds {
  private final Job job;
  private final Dice dice;

  Rounds(Job job) {
    this.job = job;
    this.dice = job.dice;
  }

  /** Only the fences order one round against the next, and against the owners' loads (F1, F2). */
  void fences() {
    List<Zone> zones = job.layOut();
    job.fence(dice.oneIn(2) ? new Assertion[] {Assertion.NO_PRECEDE} : new Assertion[0]);
    for (int left = dice.between(1, 4); left > 0; left--) {
      var claims = new ArrayList<Claim>();
      for (Zone zone : zones) {
        if (dice.oneIn(5)) {
          job.check(zone);
          job.storeValues(zone);
        } else {
          claims.add(Claim.random(dice, zone, job.ranks));
        }
      }
      for (int origin : job.ranks) {
        new Access(dice, job.scripts.get(origin), false).operate(origin, claims);
      }
      job.fence(
          left == 1 && dice.oneIn(2) ? new Assertion[] {Assertion.NO_SUCCEED} : new Assertion[0]);
    }
    job.parts.forEach(job::check);
  }

  /** No barrier parts the rounds, so posts and completes arrive early (G2). */
  void postsAndStarts() {
    List<Zone> zones = job.layOut();
    for (int left = dice.between(1, 4); left > 0; left--) {
      List<List<Integer>> origins = job.ranks.stream().map(_ -> someRanks()).toList();
      zones.stream().filter(_ -> dice.oneIn(5)).forEach(job::storeValues);
      List<Claim> claims =
          zones.stream().map(z -> Claim.random(dice, z, origins.get(z.part().rank))).toList();
      for (int origin : job.ranks) {
        List<Integer> targets =
            dice.shuffled(job.ranks.size()).stream()
                .filter(target -> origins.get(target).contains(origin))
                .toList();
        postAndAccess(origin, origins.get(origin), targets, claims);
      }
      job.parts.forEach(job::check);
    }
  }

  /** All ranks hold shared locks throughout, so only the flushes complete anything (L5). */
  void flushes() {
    List<Zone> zones = job.layOut();
    boolean all = dice.oneIn(2);
    Assertion[] promise = dice.oneIn(2) ? new Assertion[] {Assertion.NO_CHECK} : new Assertion[0];
    job.barrier();
    job.onAll(
        (all ? "lockAll" : "lock each rank, SHARED") + Arrays.toString(promise),
        rank -> {
          if (all) {
            rank.window.lockAll(promise);
          } else {
            job.ranks.forEach(target -> rank.window.lock(LockType.SHARED, target, promise));
          }
        });
    for (int left = dice.between(1, 3); left > 0; left--) {
      List<Claim> claims = zones.stream().map(z -> Claim.random(dice, z, job.ranks)).toList();
      for (int origin : job.ranks) {
        var access = new Access(dice, job.scripts.get(origin), true);
        access.operate(origin, claims);
        dice.shuffled(job.ranks.size()).forEach(access::flush);
      }
      job.barrier();
      job.parts.forEach(job::check);
      job.barrier();
    }
    job.onAll(
        all ? "unlockAll" : "unlock each rank",
        rank -> {
          if (all) {
            rank.window.unlockAll();
          } else {
            job.ranks.forEach(rank.window::unlock);
          }
        });
    // A window must not be exposed while another rank still locks it (E12).
    job.barrier();
  }

  private void postAndAccess(
      int self, List<Integer> origins, List<Integer> targets, List<Claim> claims) {
    Script script = job.scripts.get(self);
    boolean posts = !origins.isEmpty() || dice.oneIn(2);
    if (posts) {
      script.add("post" + origins, rank -> rank.window.post(rank.group(origins)));
    }
    if (!targets.isEmpty() || dice.oneIn(2)) {
      script.add("start" + targets, rank -> rank.window.start(rank.group(targets)));
      var access = new Access(dice, script, false);
      access.operate(self, Claim.on(targets, claims));
      access.complete("complete", rank -> rank.window.complete());
    }
    if (posts) {
      boolean tests = dice.oneIn(3);
      script.add(
          tests ? "test, then await" : "await",
          rank -> {
            if (!tests || !Rank.polls(rank.window::test)) {
              rank.window.await();
            }
          });
    }
  }

  private List<Integer> someRanks() {
    return dice.shuffled(job.ranks.size()).subList(0, dice.between(0, job.ranks.size()));
  }
}
