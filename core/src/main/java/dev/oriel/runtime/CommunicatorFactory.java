package dev.oriel.runtime;

import dev.oriel.ErrorClass;
import dev.oriel.Group;
import dev.oriel.RmaException;
import dev.oriel.collective.Collective;
import dev.oriel.collective.MatchQueues;
import dev.oriel.wire.Team;
import java.util.Comparator;
import java.util.Optional;
import java.util.stream.IntStream;

/** Makes a communicator of some of a team's ranks, in one exchange of colors, keys and contexts. */
final class CommunicatorFactory {
  private static final long NO_COLOR = -1;

  private final Node node;
  private final Engine engine;
  private final Team team;
  private final CollectiveCalls collectives;

  CommunicatorFactory(Node node, Team team, CollectiveCalls collectives) {
    this.node = node;
    this.engine = node.engine;
    this.team = team;
    this.collectives = collectives;
  }

  CommunicatorImpl dup() {
    return derive(Collective.DUP, 0, 0).orElseThrow();
  }

  CommunicatorImpl split(int color, int key) {
    if (color < 0) {
      throw new RmaException(ErrorClass.ARG, "the color " + color + " is negative");
    }
    return derive(Collective.SPLIT, color, key).orElseThrow();
  }

  CommunicatorImpl splitByHost() {
    return derive(Collective.SPLIT_BY_HOST, engine.localPeers.sharingDomain() >>> 1, 0)
        .orElseThrow();
  }

  Optional<CommunicatorImpl> create(Group members) {
    Group outsiders = Checks.given(members, ErrorClass.GROUP, "group").difference(team.group());
    if (outsiders.size() > 0) {
      throw new RmaException(ErrorClass.GROUP, "world ranks " + outsiders + " are not members");
    }
    // Ranks may pass different groups, as long as those do not overlap.
    int key = members.rankOf(engine.settings.rank()).orElse(-1);
    return derive(Collective.CREATE, key < 0 ? NO_COLOR : members.worldRank(0), key);
  }

  private Optional<CommunicatorImpl> derive(Collective kind, long color, int key) {
    int context;
    MatchQueues queues;
    engine.lock();
    try {
      context = engine.lifecycle.newContext();
      // A faster rank may send here before this one's gather has returned.
      queues = engine.messenger.open(context);
    } finally {
      engine.unlock();
    }
    CommunicatorImpl derived = null;
    try {
      long[] all = collectives.allGather(kind, color, key, context);
      if (color != NO_COLOR) {
        derived = new CommunicatorImpl(node, teamOf(color, all), queues, "communicator " + context);
      }
      return Optional.ofNullable(derived);
    } finally {
      if (derived == null) {
        engine.locked(() -> engine.messenger.close(context));
      }
    }
  }

  /** Picks the ranks of one color from everybody's color, key and context, in that order. */
  private Team teamOf(long color, long[] all) {
    int[] ranks =
        IntStream.range(0, team.size())
            .filter(rank -> all[3 * rank] == color)
            .boxed()
            .sorted(Comparator.comparingLong(rank -> all[3 * rank + 1]))
            .mapToInt(rank -> rank)
            .toArray();
    Group group = team.group().include(ranks);
    int own = group.rankOf(engine.settings.rank()).orElseThrow();
    return new Team(group, own, rank -> (int) all[3 * ranks[rank] + 2]);
  }
}
