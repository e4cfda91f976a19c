package dev.oriel.facade;

import dev.oriel.Status;
import dev.oriel.collective.Collective;
import dev.oriel.comm.CollectiveCalls;
import dev.oriel.request.Work;
import dev.oriel.wire.Team;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A nonblocking {@code dup}: the exchange of contexts, whose finish makes the communicator. */
final class Duplication implements Work.Message {
  private final CommunicatorFactory factory;
  private final Team parent;
  private final Consumer<CommunicatorImpl> onMade;
  private final int context;

  /** Each rank's color, key and context, as a blocking {@code dup} exchanges them. */
  private final long[] all;

  private final Work.Message exchange;

  Duplication(
      CommunicatorFactory factory,
      Team parent,
      CollectiveCalls collectives,
      int context,
      Consumer<CommunicatorImpl> onMade) {
    this.factory = factory;
    this.parent = parent;
    this.onMade = onMade;
    this.context = context;
    all = new long[3 * parent.size()];
    long[] own = {0, 0, context};
    exchange = collectives.startAllGather(Collective.DUP, own, all);
  }

  @Override
  public @Nullable Status finish() {
    try {
      exchange.finish();
    } catch (RuntimeException e) {
      factory.forget(context);
      throw e;
    }
    onMade.accept(
        factory.createLocked(
            new Team(parent.group(), parent.rank(), rank -> (int) all[3 * rank + 2])));
    return null;
  }

  @Override
  public boolean isMet(long ticket) {
    return exchange.isMet(ticket);
  }

  @Override
  public String describe(long ticket) {
    return exchange.describe(ticket);
  }

  @Override
  public void onProgress(Runnable listener) {
    exchange.onProgress(listener);
  }

  @Override
  public void abandon() {
    exchange.abandon();
  }
}
