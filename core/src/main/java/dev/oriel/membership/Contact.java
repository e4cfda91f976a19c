package dev.oriel.membership;

import dev.oriel.wire.Control;
import dev.oriel.wire.Control.Opinion;
import dev.oriel.wire.Control.Verdict;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What this rank itself knows of one member to which it has a link, or wants one. */
final class Contact {
  final int peer;

  /** Whether the link has ever been open. Only then can the peer hold a lock here by message. */
  boolean linked;

  /** When it was last heard, or first wanted: in awake time, and by the clock. */
  long heardAt;

  long heardAtClock;

  /** Why the link has ended. There is never a second one. */
  @Nullable String severed;

  /** Whether it has answered a probe since then. */
  boolean outlivesLink;

  /** Why the last attempt to connect failed, and whether the cause lay with this rank. */
  @Nullable String setback;

  boolean ownTrouble;

  /** Why this rank will never again count it or answer it. */
  @Nullable String shunned;

  /** Whether it has been named as stopped. */
  boolean stopped;

  /** Until this awake time it counts as not hearing this rank, as it has not since that time. */
  long deafUntil = -1;

  long deafSinceClock;

  /** Until this awake time another rank's roll call deals with it. */
  long coveredUntil = -1;

  /** How many other ranks hear it while this one does not, and since which awake time. */
  int hearers;

  long hearersSince;

  /** Since which awake time its frames have waited for an accumulate lock, or -1. */
  long stalledAt = -1;

  /** The latest stamp that it has answered, and what it said. */
  long echo;

  Map<Integer, Opinion> opinions = Map.of();

  /** Those who wait to learn whether it answers. */
  final List<Consumer<Boolean>> hails = new ArrayList<>(0);

  private final FailureDetector time;

  Contact(int peer, FailureDetector time, long now) {
    this.peer = peer;
    this.time = time;
    heardAt = time.awakeNanos();
    heardAtClock = now;
    echo = now - 2 * time.timeoutNanos;
  }

  void onHeard(boolean stalled) {
    if (shunned == null) {
      heardAt = time.awakeNanos();
      heardAtClock = time.previousTick();
      setback = null;
      ownTrouble = false;
      if (!stalled || stalledAt < 0) {
        stalledAt = stalled ? time.awakeNanos() : -1;
      } else if (isStalled()) {
        excuse();
      }
    }
  }

  void onAnswer(Control.Roll answer, long now) {
    echo = answer.stamp();
    if (now - answer.stamp() < time.doubtNanos()) {
      deafUntil = -1;
    }
    opinions = new HashMap<>();
    answer.opinions().forEach(opinion -> opinions.put(opinion.peer(), opinion));
    endHails(true);
  }

  long silence() {
    return time.awakeNanos() - heardAt;
  }

  boolean isSilent() {
    return shunned != null || outlivesLink || silence() > time.doubtNanos();
  }

  boolean isDeaf() {
    return time.awakeNanos() <= deafUntil;
  }

  boolean isStalled() {
    return stalledAt >= 0 && time.awakeNanos() - stalledAt > time.doubtNanos() / 2;
  }

  /** Counts it as present without a word from it, because its link is held up at one end. */
  void excuse() {
    echo = time.previousTick();
    opinions = Map.of();
  }

  boolean isTroubled() {
    return isSilent() || isDeaf();
  }

  /** Returns whether its silence is this rank's concern, and not only asked about by another. */
  boolean isOwnConcern() {
    return linked || time.awakeNanos() > coveredUntil;
  }

  /** Returns whether it has been silent for the whole of the failure timeout. */
  boolean isOverdue() {
    return silence() > time.expiryNanos();
  }

  /** Returns whether this rank has nothing against its expulsion. */
  boolean isLost() {
    return linked ? isOverdue() : silence() > time.timeoutNanos / 2;
  }

  /** Returns whether to do without its answer. */
  boolean isOut() {
    return shunned != null || outlivesLink || isLost();
  }

  /** Returns what this rank can say of it, which is nothing during a first attempt to connect. */
  @Nullable Verdict verdict() {
    if (isLost()) {
      return stopped ? Verdict.STOPPED : Verdict.LOST;
    } else if (isTroubled() || severed != null) {
      return Verdict.SILENT;
    }
    return linked ? Verdict.HEARD : null;
  }

  /** Returns what it has last said of another member. */
  @Nullable Verdict verdictOn(Contact other) {
    Opinion opinion = opinions.get(other.peer);
    return opinion == null ? null : opinion.verdict();
  }

  boolean shuns(Contact other) {
    Opinion opinion = opinions.get(other.peer);
    return opinion != null && opinion.shunned();
  }

  /** Returns the word that it is shunned, and why. */
  Control.Failed notice() {
    return new Control.Failed(peer, String.valueOf(shunned), false);
  }

  void endHails(boolean answered) {
    var waiting = List.copyOf(hails);
    hails.clear();
    waiting.forEach(hail -> hail.accept(answered));
  }
}
