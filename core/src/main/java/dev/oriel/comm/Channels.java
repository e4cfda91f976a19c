package dev.oriel.comm;

import dev.oriel.epoch.Access;
import dev.oriel.membership.Membership;
import dev.oriel.memory.WaiterCount;
import dev.oriel.message.Messenger;
import dev.oriel.progress.Engine;
import dev.oriel.progress.Links;
import dev.oriel.progress.TimeLimit;
import dev.oriel.wire.Team;
import java.util.function.Function;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** Makes the channel of each communicator and window, and the calls that use it. */
public final class Channels {
  private final Engine engine;
  private final Links links;
  private final Messenger messenger;
  private final Membership membership;
  private final Function<@Nullable WaiterCount, TimeLimit> timeLimits;

  public Channels(
      Engine engine,
      Links links,
      Messenger messenger,
      Membership membership,
      Function<@Nullable WaiterCount, TimeLimit> timeLimits) {
    this.engine = engine;
    this.links = links;
    this.messenger = messenger;
    this.membership = membership;
    this.timeLimits = timeLimits;
  }

  /** For a window, {@code waiterCount} is that of this rank's part. */
  public Channel open(Team team, @Nullable WaiterCount waiterCount) {
    assert engine.isHeld();
    return new Channel(links, messenger, membership, team, timeLimits.apply(waiterCount));
  }

  public MessageCalls messages(Channel channel) {
    return new MessageCalls(engine, links, messenger, channel);
  }

  /** {@code accesses} gives null unless the team is a window's. */
  public CollectiveSequence sequence(Channel channel, IntFunction<@Nullable Access> accesses) {
    return new CollectiveSequence(engine, links, messenger, channel, accesses);
  }
}
