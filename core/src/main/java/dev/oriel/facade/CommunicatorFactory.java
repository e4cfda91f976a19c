package dev.oriel.facade;

import static java.util.Objects.requireNonNull;

import dev.oriel.Communicator;
import dev.oriel.Group;
import dev.oriel.Info;
import dev.oriel.RmaException;
import dev.oriel.Window;
import dev.oriel.access.HandleGroup;
import dev.oriel.check.Checker;
import dev.oriel.check.Conflicts;
import dev.oriel.check.Loans;
import dev.oriel.collective.Collective;
import dev.oriel.comm.Channel;
import dev.oriel.comm.CollectiveCalls;
import dev.oriel.comm.FailureListeners;
import dev.oriel.job.Newcomers;
import dev.oriel.membership.Agreements;
import dev.oriel.membership.Membership;
import dev.oriel.message.Messenger;
import dev.oriel.progress.Contexts;
import dev.oriel.progress.Engine;
import dev.oriel.progress.Links;
import dev.oriel.request.Futures;
import dev.oriel.service.Publisher;
import dev.oriel.support.Platform;
import dev.oriel.window.WindowFactory;
import dev.oriel.window.WindowState;
import dev.oriel.wire.Team;
import java.util.Comparator;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.IntPredicate;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** Makes one rank's communicators, and the windows that the program asks them for. */
public record CommunicatorFactory(
    Engine engine,
    Platform platform,
    Links links,
    Contexts contexts,
    Messenger messenger,
    Membership membership,
    Agreements agreements,
    Channel.Opener channels,
    Futures futures,
    Interception interception,
    Handles handles,
    HandleGroup.Parts handleParts,
    Publisher publisher,
    Newcomers newcomers,
    Job job) {
  static final long NO_COLOR = -1;

  /** What the calls of a communicator need of the job and of the layers below. */
  public interface Job {
    /** Returns a number that is equal for ranks that can share memory. */
    long sharingDomain();

    WindowFactory newWindow(Team parent, CollectiveCalls collectives);

    void abort(Team team, int status);
  }

  /** Makes a communicator whose members have agreed on their contexts. */
  public Communicator open(Team team, String name) {
    return engine.get(() -> createLocked(team, name)).facade();
  }

  /** At a newcomer: waits until all of its world know of it. */
  public void settleWorld() {
    world().regrouping().settle();
  }

  /** Returns an id under which faster ranks may send before this one has made the communicator. */
  private int reserve() {
    return engine.get(
        () -> {
          int context = contexts.newId();
          messenger.open(context);
          agreements.reserve(context);
          return context;
        });
  }

  /** Runs steps with a {@linkplain #reserve reserved} id, which is given up if they throw. */
  <T> T withContext(IntFunction<T> steps) {
    int context = reserve();
    try {
      return steps.apply(context);
    } catch (RuntimeException e) {
      engine.locked(() -> forget(context));
      throw e;
    }
  }

  CommunicatorImpl create(Team team) {
    return engine.get(() -> createLocked(team));
  }

  /** As {@link #create}, for a caller that holds the engine lock. */
  CommunicatorImpl createLocked(Team team) {
    return createLocked(team, "communicator " + team.ownContext());
  }

  private CommunicatorImpl createLocked(Team team, String name) {
    var listeners = new FailureListeners(platform, links, membership, team.group());
    var made = new CommunicatorImpl(this, channels.open(team, null), listeners, name);
    contexts.add(team.ownContext(), made);
    return made;
  }

  /** Makes a communicator of some of these ranks, in one exchange of colors, keys and contexts. */
  Optional<CommunicatorImpl> derive(
      Team parent, CollectiveCalls collectives, Collective kind, long color, int key) {
    int context = reserve();
    CommunicatorImpl derived = null;
    try {
      long[] all = collectives.allGather(kind, color, key, context);
      if (color != NO_COLOR) {
        derived = create(teamOf(parent, color, all));
      }
      return Optional.ofNullable(derived);
    } finally {
      if (derived == null) {
        engine.locked(() -> forget(context));
      }
    }
  }

  /** Picks the ranks of one color from everybody's color, key and context, in that order. */
  private static Team teamOf(Team parent, long color, long[] all) {
    int[] ranks =
        IntStream.range(0, parent.size())
            .filter(rank -> all[3 * rank] == color)
            .boxed()
            .sorted(Comparator.comparingLong(rank -> all[3 * rank + 1]))
            .mapToInt(rank -> rank)
            .toArray();
    Group group = parent.group().include(ranks);
    int own = group.rankOf(parent.worldRank(parent.rank())).orElseThrow();
    return new Team(group, own, rank -> (int) all[3 * ranks[rank] + 2]);
  }

  void forget(int context) {
    messenger.close(context);
    agreements.close(context);
    contexts.remove(context);
  }

  Window window(
      Team parent, CollectiveCalls collectives, Function<WindowFactory, WindowState> steps) {
    WindowState state = steps.apply(job.newWindow(parent, collectives));
    var parts = parts(state, this::handleInWorld);
    Checker checker = interception.checker();
    WindowImpl window =
        checker != null
            ? checked(parts, checker, parent, collectives)
            : interception.lateResults()
                ? new LateWindow(parts, new Loans(false))
                : new WindowImpl(parts);
    handles.add(state.team.ownContext(), window);
    return window.facade();
  }

  private WindowImpl.Parts parts(WindowState state, UnaryOperator<RmaException> worldHandler) {
    return new WindowImpl.Parts(state, interception, handles, handleParts, publisher, worldHandler);
  }

  private WindowImpl checked(
      WindowImpl.Parts parts, Checker checker, Team team, CollectiveCalls collectives) {
    WindowImpl books = null;
    try {
      WindowState state =
          job.newWindow(team, collectives).allocate(Conflicts.PART_BYTES, 1, Info.EMPTY);
      books = new WindowImpl(parts(state, error -> error));
      boolean oneClock =
          checker.learnFrom(collectives.allGather(Collective.ALL_GATHER, checker.arrival()));
      IntPredicate hasFailed =
          rank -> engine.get(() -> membership.failure(team.worldRank(rank)) != null);
      return new CheckedWindow(
          parts, checker, new Conflicts(checker, books, team.rank(), oneClock, hasFailed), books);
    } catch (RmaException e) {
      try (Window _ = books;
          Window _ = new WindowImpl(parts)) {
        throw e;
      }
    }
  }

  /** Gives the world's error handler an error of something that has ended (H1). */
  RmaException handleInWorld(RmaException error) {
    return world().handle(error);
  }

  private CommunicatorImpl world() {
    return (CommunicatorImpl) engine.get(() -> requireNonNull(contexts.get(Contexts.WORLD)));
  }
}
