package dev.oriel.it.property;

import dev.oriel.LockType;
import dev.oriel.Op;
import dev.oriel.it.property.Part.Zone;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/**
 * Writes a phase of many short rounds of puts, which each target checks at once.
 *
 * <p>A fetch would prove the puts before it applied, and so hide a fence, flush or unlock that
 * returns while they are still on their way. Here there is none.
 */
final class Exchange {
  private enum Ending {
    FENCE,
    FLUSH,
    UNLOCK
  }

  private final Job job;
  private final Dice dice;
  private final Ending ending;

  private Exchange(Job job) {
    this.job = job;
    this.dice = job.dice;
    ending = dice.pick(List.of(Ending.FENCE, Ending.FENCE, Ending.FLUSH, Ending.UNLOCK));
  }

  static void write(Job job) {
    var phase = new Exchange(job);
    List<Zone> zones = job.layOut();
    phase.meet();
    if (phase.ending == Ending.FLUSH) {
      job.onAll("lockAll", rank -> rank.window.lockAll());
    }
    for (int round = job.dice.between(4, 16); round > 0; round--) {
      List<Zone> inboxes = phase.inboxes(zones, round % 2);
      job.ranks.forEach(origin -> phase.send(origin, inboxes));
      phase.meet();
      inboxes.forEach(job::check);
    }
    if (phase.ending == Ending.FLUSH) {
      job.onAll("unlockAll", rank -> rank.window.unlockAll());
      job.barrier();
    }
    job.parts.forEach(job::check);
  }

  /** Rounds take turns at the halves of each part's largest zone, so one meeting parts them. */
  private List<Zone> inboxes(List<Zone> zones, int half) {
    var inboxes = new ArrayList<Zone>();
    for (Part part : job.parts) {
      zones.stream()
          .filter(zone -> zone.part() == part)
          .max(Comparator.comparingInt(Zone::size))
          .ifPresent(
              zone -> {
                int size = Math.min(zone.size() / 2, 20_000);
                int from = zone.from() + half * size;
                inboxes.add(new Zone(part, zone.region(), from, from + size, Element.BYTE));
              });
    }
    return inboxes;
  }

  private void send(int origin, List<Zone> inboxes) {
    Script script = job.scripts.get(origin);
    var access = new Access(dice, script, ending != Ending.FENCE);
    for (Zone inbox : inboxes.stream().filter(_ -> dice.oneIn(2)).toList()) {
      int target = inbox.part().rank;
      int slot = inbox.size() / job.ranks.size();
      Place place = Place.bytes(inbox, origin * slot, slot);
      var put = new Operation(dice, Operation.Kind.PUT, Op.REPLACE, place, false, false);
      if (ending == Ending.UNLOCK) {
        script.add("lock(SHARED, " + target + ")", r -> r.window.lock(LockType.SHARED, target));
      }
      script.add(put.toString(), put::issue);
      if (ending == Ending.UNLOCK) {
        access.complete("unlock(" + target + ")", target, rank -> rank.window.unlock(target));
      } else if (ending == Ending.FLUSH) {
        access.flush(target);
      }
    }
  }

  private void meet() {
    if (ending == Ending.FENCE) {
      job.fence();
    } else {
      job.barrier();
    }
  }
}
