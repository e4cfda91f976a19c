package dev.oriel.runtime;

import dev.oriel.memory.Interleavings;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.SplittableRandom;
import java.util.concurrent.Semaphore;

/**
 * Simulated time. Events and the ranks' threads run one at a time, in an order that the seed alone
 * decides.
 */
final class Scheduler {
  /** Unwinds a thread that will never run again. */
  static final class Killed extends Error {
    private static final long serialVersionUID = 1;

    Killed() {
      super(null, null, false, false);
    }
  }

  private record Event(long time, long order, int rank, Runnable action)
      implements Comparable<Event> {
    @Override
    public int compareTo(Event other) {
      return time != other.time ? Long.compare(time, other.time) : Long.compare(order, other.order);
    }
  }

  private static final class Actor {
    final int rank;
    final Semaphore turn = new Semaphore(0);
    Thread thread;
    long sleeps;
    boolean parked;
    boolean permit;
    boolean done;
    boolean agent;

    Actor(int rank) {
      this.rank = rank;
    }
  }

  /** As an event's rank: it belongs to none, so no crash or pause stops it. */
  static final int NETWORK = -1;

  final SplittableRandom random;

  private final PriorityQueue<Event> events = new PriorityQueue<>();
  private final List<Actor> actors = new ArrayList<>();
  private final Map<Thread, Actor> byThread = new HashMap<>();
  private final Semaphore returned = new Semaphore(0);
  private final long[] stoppedUntil;
  private final int[] running;
  private int runningTotal;
  private int pointsPerSwitch;
  private long now;
  private long order;
  private long steps;
  private long lastActorTime;
  private long longestStall;
  private boolean over;

  Scheduler(long seed, int size) {
    random = new SplittableRandom(seed);
    stoppedUntil = new long[size];
    running = new int[size];
  }

  long now() {
    return now;
  }

  long steps() {
    return steps;
  }

  /** Returns the longest time for which no rank's thread ran. */
  long longestStall() {
    return Math.max(longestStall, now - lastActorTime);
  }

  boolean hasRunningThreads() {
    return runningTotal > 0;
  }

  boolean hasRunningThreads(int rank) {
    return running[rank] > 0;
  }

  /** Lets threads be switched out at the {@link Interleavings}, as often as the seed says. */
  void interleave() {
    pointsPerSwitch = 2 << random.nextInt(4);
  }

  void spend(long nanos) {
    now += nanos;
  }

  /** Returns a few microseconds, and once in a while a hundred times that. */
  long jitter() {
    return random.nextLong(random.nextInt(16) == 0 ? 1_000_000 : 10_000);
  }

  void after(long nanos, int rank, Runnable action) {
    events.add(new Event(now + nanos, order++, rank, action));
  }

  /** Holds back all of a rank's events and threads until a time. */
  void stop(int rank, long until) {
    stoppedUntil[rank] = Math.max(stoppedUntil[rank], until);
    if (until == Long.MAX_VALUE) {
      runningTotal -= running[rank];
      running[rank] = 0;
    }
  }

  void step() {
    Event event = events.remove();
    long until = event.rank == NETWORK ? 0 : stoppedUntil[event.rank];
    if (until == Long.MAX_VALUE) {
      return;
    } else if (until > Math.max(now, event.time)) {
      events.add(new Event(until, order++, event.rank, event.action));
      return;
    }
    now = Math.max(now, event.time);
    steps++;
    event.action.run();
  }

  void spawn(int rank, Runnable task) {
    Actor actor = start(rank, task);
    running[rank]++;
    runningTotal++;
    after(jitter(), rank, () -> resume(actor));
  }

  /**
   * Returns an action that begins an agent's turn, and must not run again before that has ended.
   * Where threads are interleaved, the agent is a thread too, though no job waits for its end.
   */
  Runnable agent(int rank, Runnable turn) {
    if (pointsPerSwitch == 0) {
      return turn;
    }
    Actor actor =
        start(
            rank,
            () -> {
              while (true) {
                turn.run();
                sleep(Long.MAX_VALUE, false);
              }
            });
    actor.agent = true;
    return () -> resume(actor);
  }

  private Actor start(int rank, Runnable task) {
    var actor = new Actor(rank);
    actor.thread = Thread.ofVirtual().name("rank-" + rank).unstarted(() -> live(actor, task));
    actors.add(actor);
    byThread.put(actor.thread, actor);
    actor.thread.start();
    return actor;
  }

  private void maybeSwitch() {
    if (pointsPerSwitch > 0 && !over && random.nextInt(pointsPerSwitch) == 0) {
      // Every order of magnitude up to 2 ms, so that one switch can outlast many others.
      sleep(random.nextLong(1L << random.nextInt(8, 22)), false);
    }
  }

  private void live(Actor actor, Runnable task) {
    try {
      awaitTurn(actor);
      ScopedValue.where(Interleavings.SWITCH, this::maybeSwitch).run(task);
    } catch (Killed _) {
      // The run is over.
    } finally {
      actor.done = true;
      if (!actor.agent && running[actor.rank] > 0) {
        running[actor.rank]--;
        runningTotal--;
      }
      returned.release();
    }
  }

  /** Lets time pass for the calling thread. Only with {@code parks} does an unpark end it early. */
  void sleep(long nanos, boolean parks) {
    Actor actor = byThread.get(Thread.currentThread());
    if (over) {
      throw new Killed();
    } else if (parks && actor.permit) {
      actor.permit = false;
      return;
    }
    actor.parked = parks;
    if (nanos < Long.MAX_VALUE / 2) {
      wakeAfter(nanos, actor);
    }
    returned.release();
    awaitTurn(actor);
  }

  void unpark(Thread thread) {
    Actor actor = byThread.get(thread);
    actor.permit = !actor.parked;
    if (actor.parked) {
      wakeAfter(jitter(), actor);
    }
  }

  String stacks() {
    var text = new StringBuilder();
    for (Actor actor :
        actors.stream().filter(a -> !a.done && running[a.rank] > 0).limit(8).toList()) {
      text.append("\nrank ").append(actor.rank).append(" waits");
      for (StackTraceElement frame : actor.thread.getStackTrace()) {
        if (frame.getClassName().startsWith("dev.oriel")) {
          text.append("\n    at ").append(frame);
        }
      }
    }
    return text.toString();
  }

  void killAll() {
    over = true;
    for (int i = 0; i < actors.size(); i++) {
      if (!actors.get(i).done) {
        actors.get(i).turn.release();
        returned.acquireUninterruptibly();
      }
    }
  }

  private void wakeAfter(long nanos, Actor actor) {
    long sleep = actor.sleeps;
    after(
        nanos,
        actor.rank,
        () -> {
          if (actor.sleeps == sleep) {
            resume(actor);
          }
        });
  }

  private void resume(Actor actor) {
    actor.sleeps++;
    actor.parked = false;
    longestStall = longestStall();
    actor.turn.release();
    returned.acquireUninterruptibly();
    lastActorTime = actor.agent ? lastActorTime : now;
  }

  private void awaitTurn(Actor actor) {
    actor.turn.acquireUninterruptibly();
    if (over) {
      throw new Killed();
    }
  }
}
