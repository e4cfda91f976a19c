package dev.oriel.facade;

import dev.oriel.Communicator;
import dev.oriel.ErrorClass;
import dev.oriel.ErrorHandler;
import dev.oriel.Group;
import dev.oriel.Info;
import dev.oriel.Request;
import dev.oriel.RmaException;
import dev.oriel.Window;
import dev.oriel.collective.Collective;
import dev.oriel.comm.Channel;
import dev.oriel.comm.CollectiveFacade;
import dev.oriel.comm.FailureListeners;
import dev.oriel.comm.GroupExchange;
import dev.oriel.progress.ContextHandler;
import dev.oriel.progress.Contexts;
import dev.oriel.progress.Engine;
import dev.oriel.progress.TimeLimit;
import dev.oriel.support.Checks;
import dev.oriel.window.WindowFactory;
import dev.oriel.window.WindowState;
import dev.oriel.wire.Fault;
import dev.oriel.wire.Team;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.IntConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The public calls of a communicator: each names itself in its errors and runs the handler. */
final class CommunicatorImpl extends CollectiveFacade implements Communicator, ContextHandler {
  private final Engine engine;

  private final CommunicatorFactory factory;
  private final Channel channel;
  private final FailureListeners listeners;
  private final Regrouping regrouping;
  private final Team team;
  private final String name;

  private final Communicator facade;
  private volatile ErrorHandler<Communicator> handler = (_, _) -> {};
  private volatile boolean closed;

  CommunicatorImpl(
      CommunicatorFactory factory, Channel channel, FailureListeners listeners, String name) {
    super(factory.engine(), factory.futures(), channel);
    engine = factory.engine();

    this.factory = factory;
    this.channel = channel;
    this.listeners = listeners;
    this.name = name;
    team = channel.team;
    regrouping = new Regrouping(engine, factory, channel);
    channel.timeLimit.setOwner(this);
    facade = factory.interception().wrap(Communicator.class, this);
  }

  /** Returns this communicator as the program sees it, behind any interceptors. */
  Communicator facade() {
    return facade;
  }

  @Override
  public int rank() {
    return team.rank();
  }

  @Override
  public int size() {
    return team.size();
  }

  @Override
  public Group group() {
    return team.worldGroup();
  }

  @Override
  public Window allocateWindow(long byteSize, int displacementUnit, Info info) {
    return window("allocateWindow", made -> made.allocate(byteSize, displacementUnit, info));
  }

  @Override
  public Window allocateSharedWindow(long byteSize, int displacementUnit, Info info) {
    return window(
        "allocateSharedWindow", made -> made.allocateShared(byteSize, displacementUnit, info));
  }

  @Override
  public Window createWindow(MemorySegment memory, int displacementUnit, Info info) {
    return window("createWindow", made -> made.create(memory, displacementUnit, info));
  }

  @Override
  public Window createDynamicWindow(Info info) {
    return window("createDynamicWindow", made -> made.createDynamic(info));
  }

  private Window window(String call, Function<WindowFactory, WindowState> steps) {
    return call(call, () -> factory.window(team, collectives, steps));
  }

  @Override
  public Communicator dup() {
    return call("dup", () -> derive(Collective.DUP, 0, 0).orElseThrow());
  }

  @Override
  public Request idup(AtomicReference<@Nullable Communicator> result) {
    return call(
        "idup",
        () -> {
          Checks.given(result, ErrorClass.ARG, "result");
          Consumer<CommunicatorImpl> onMade = made -> result.set(adopt(made));
          return request(
              factory.withContext(id -> new Duplication(factory, team, collectives, id, onMade)));
        });
  }

  @Override
  public Communicator split(int color, int key) {
    return call(
        "split",
        () -> {
          if (color < 0) {
            throw new RmaException(ErrorClass.ARG, "the color " + color + " is negative");
          }
          return derive(Collective.SPLIT, color, key).orElseThrow();
        });
  }

  @Override
  public Communicator splitByHost() {
    return call(
        "splitByHost",
        () ->
            derive(Collective.SPLIT_BY_HOST, factory.job().sharingDomain() >>> 1, 0).orElseThrow());
  }

  @Override
  public Optional<Communicator> create(Group members) {
    return call(
        "create",
        () -> {
          checkMembers(members);
          // Ranks may pass different groups, as long as those do not overlap.
          int key = members.rankOf(group().worldRank(rank())).orElse(-1);
          return derive(
              Collective.CREATE,
              key < 0 ? CommunicatorFactory.NO_COLOR : members.worldRank(0),
              key);
        });
  }

  @Override
  public Optional<Communicator> create(Group members, int tag) {
    return call(
        "create",
        () -> {
          checkMembers(members);
          if (tag < 0) {
            throw new RmaException(ErrorClass.TAG, "the tag " + tag + " is negative");
          }
          Group all = group();
          int[] ranks = new int[members.size()];
          Arrays.setAll(ranks, member -> all.rankOf(members.worldRank(member)).orElseThrow());
          return members.rankOf(all.worldRank(rank())).isEmpty()
              ? Optional.empty()
              : Optional.of(adopt(createAmong(new GroupExchange(channel, ranks, tag))));
        });
  }

  private CommunicatorImpl createAmong(GroupExchange exchange) {
    return factory.withContext(
        context -> engine.get(() -> factory.createLocked(exchange.join(context))));
  }

  private void checkMembers(Group members) {
    Group outsiders = Checks.given(members, ErrorClass.GROUP, "group").difference(group());
    if (outsiders.size() > 0) {
      throw new RmaException(ErrorClass.GROUP, "world ranks " + outsiders + " are not members");
    }
  }

  /** Gives a new communicator this one's error handler (H1). */
  private Communicator adopt(CommunicatorImpl made) {
    made.handler = handler;
    return made.facade;
  }

  private Optional<Communicator> derive(Collective kind, long color, int key) {
    return factory.derive(team, collectives, kind, color, key).map(this::adopt);
  }

  @Override
  public int[] failedRanks() {
    return engine.get(listeners::failedRanks);
  }

  @Override
  public int[] liveRanks() {
    return engine.get(listeners::liveRanks);
  }

  @Override
  public void onFailure(IntConsumer listener) {
    listen("onFailure", listener, listeners::add);
  }

  @Override
  public void onLeave(IntConsumer listener) {
    listen("onLeave", listener, listeners::addForLeaving);
  }

  private void listen(String call, IntConsumer listener, Consumer<IntConsumer> add) {
    runIfOpen(
        call,
        () -> {
          Checks.given(listener, ErrorClass.ARG, "listener");
          engine.locked(() -> add.accept(listener));
        });
  }

  @Override
  public void revoke() {
    runIfOpen("revoke", regrouping::revoke);
  }

  @Override
  public long agree(long flags) {
    return callIfOpen("agree", () -> regrouping.agree(flags));
  }

  @Override
  public Communicator shrink() {
    return adopt(callIfOpen("shrink", regrouping::shrink));
  }

  @Override
  public Communicator replaceFailed() {
    return adopt(callIfOpen("replaceFailed", () -> regrouping.grow(size())));
  }

  @Override
  public Communicator grow(int size) {
    return adopt(callIfOpen("grow", () -> regrouping.grow(size)));
  }

  Regrouping regrouping() {
    return regrouping;
  }

  /** As {@link #call}, for the calls that work on a revoked communicator too. */
  private <T> T callIfOpen(String call, Supplier<T> body) {
    try {
      checkOpen();
      return body.get();
    } catch (RuntimeException e) {
      throw failure(call, e);
    }
  }

  private void runIfOpen(String call, Runnable body) {
    var _ =
        callIfOpen(
            call,
            () -> {
              body.run();
              return true;
            });
  }

  @Override
  public ErrorHandler<Communicator> errorHandler() {
    return handler;
  }

  @Override
  public void setErrorHandler(ErrorHandler<Communicator> newHandler) {
    runIfOpen(
        "setErrorHandler",
        () -> handler = Checks.given(newHandler, ErrorClass.ERRHANDLER, "error handler"));
  }

  @Override
  public void abort(int status) {
    factory.job().abort(team, status);
    engine.checkRunning();
  }

  @Override
  public void close() {
    // The world and self belong to the cluster, and end with it.
    if (!closed && team.ownContext() > Contexts.SELF) {
      closed = true;
      engine.locked(
          () -> {
            listeners.clear();
            collectives.whenIdle(() -> factory.forget(team.ownContext()));
          });
    }
  }

  @Override
  public void onPeerFailed(int peer, Fault fault) {
    listeners.onFailed(peer);
  }

  @Override
  public void onPeerLeft(int peer) {
    listeners.onLeft(peer);
  }

  @Override
  public void onLeaving() {
    listeners.clear();
  }

  @Override
  public void onStopped(Fault fault) {
    channel.fail(fault);
    engine.changed();
  }

  @Override
  protected TimeLimit timeLimit() {
    return channel.timeLimit;
  }

  @Override
  protected RuntimeException failure(String call, RuntimeException e) {
    RmaException error = Checks.inCall(call, this, e);
    return closed && error.errorClass() == ErrorClass.COMM
        ? factory.handleInWorld(error)
        : handle(error);
  }

  RmaException handle(RmaException error) {
    handler.onError(facade, error);
    return error;
  }

  @Override
  protected void checkUsable() {
    checkOpen();
    regrouping.checkNotRevoked();
  }

  private void checkOpen() {
    if (closed) {
      throw new RmaException(ErrorClass.COMM, "it is closed");
    }
    engine.checkOpen();
  }

  @Override
  public String toString() {
    return name + " at rank " + team.rank();
  }
}
