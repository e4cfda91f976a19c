package dev.oriel.runtime;

import dev.oriel.Communicator;
import dev.oriel.Datatype;
import dev.oriel.ErrorClass;
import dev.oriel.ErrorHandler;
import dev.oriel.Group;
import dev.oriel.Info;
import dev.oriel.Op;
import dev.oriel.Request;
import dev.oriel.RmaException;
import dev.oriel.Status;
import dev.oriel.Window;
import dev.oriel.collective.Collective;
import dev.oriel.collective.MatchQueues;
import dev.oriel.wire.Control;
import dev.oriel.wire.Team;
import java.lang.foreign.MemorySegment;
import java.util.Optional;
import java.util.function.IntConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The public calls of a communicator: each names itself in its errors and runs the handler. */
final class CommunicatorImpl implements Communicator, PendingRequest.Owner {
  private static final long ABORT_NANOS = 2_000_000_000L;

  private final Node node;
  private final Engine engine;
  private final Team team;
  private final String name;
  private final CollectiveSequence sequence;
  private final CollectiveCalls collectives;
  private final MessageCalls messages;
  private final TimeLimit timeLimit;
  private final Communicator facade;
  private volatile ErrorHandler<Communicator> handler = (_, _) -> {};
  private volatile boolean closed;

  CommunicatorImpl(Node node, Team team, MatchQueues queues, String name) {
    this.node = node;
    this.engine = node.engine;
    this.team = team;
    this.name = name;
    timeLimit = new TimeLimit(engine);
    timeLimit.setOwner(this);
    sequence =
        new CollectiveSequence(
            engine,
            team,
            queues,
            member -> engine.membership.absence(team.worldRank(member)),
            _ -> null,
            timeLimit);
    collectives = new CollectiveCalls(team, sequence);
    messages = new MessageCalls(engine, team, queues, timeLimit);

    facade = node.interception.wrap(Communicator.class, this);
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
    return team.group();
  }

  @Override
  public Window allocateWindow(long byteSize, int displacementUnit, Info info) {
    return call("allocateWindow", () -> newWindow().allocate(byteSize, displacementUnit, info));
  }

  @Override
  public Window allocateSharedWindow(long byteSize, int displacementUnit, Info info) {
    return call(
        "allocateSharedWindow", () -> newWindow().allocateShared(byteSize, displacementUnit, info));
  }

  @Override
  public Window createWindow(MemorySegment memory, int displacementUnit, Info info) {
    return call("createWindow", () -> newWindow().create(memory, displacementUnit, info));
  }

  @Override
  public Window createDynamicWindow(Info info) {
    return call("createDynamicWindow", () -> newWindow().createDynamic(info));
  }

  private WindowFactory newWindow() {
    return new WindowFactory(node, team, collectives);
  }

  @Override
  public Communicator dup() {
    return call("dup", () -> inherit(newCommunicator().dup()));
  }

  @Override
  public Communicator split(int color, int key) {
    return call("split", () -> inherit(newCommunicator().split(color, key)));
  }

  @Override
  public Communicator splitByHost() {
    return call("splitByHost", () -> inherit(newCommunicator().splitByHost()));
  }

  @Override
  public Optional<Communicator> create(Group members) {
    return call("create", () -> newCommunicator().create(members).map(this::inherit));
  }

  private CommunicatorFactory newCommunicator() {
    return new CommunicatorFactory(node, team, collectives);
  }

  /** Gives a new communicator this one's error handler (H1). */
  private Communicator inherit(CommunicatorImpl derived) {
    derived.handler = handler;
    return derived.facade;
  }

  @Override
  public void barrier() {
    run("barrier", () -> engine.locked(() -> sequence.barrier(Collective.BARRIER)));
  }

  @Override
  public void broadcast(int root, MemorySegment data) {
    run("broadcast", () -> collectives.broadcast(root, data));
  }

  @Override
  public long broadcast(int root, long value) {
    long[] cell = {value};
    broadcast(root, MemorySegment.ofArray(cell));
    return cell[0];
  }

  @Override
  public void gather(int root, MemorySegment source, @Nullable MemorySegment result) {
    run("gather", () -> collectives.gather(root, source, result));
  }

  @Override
  public void scatter(int root, @Nullable MemorySegment source, MemorySegment result) {
    run("scatter", () -> collectives.scatter(root, source, result));
  }

  @Override
  public void allGather(MemorySegment source, MemorySegment result) {
    run("allGather", () -> collectives.allGather(Collective.ALL_GATHER, source, result));
  }

  @Override
  public long[] allGather(long value) {
    return call("allGather", () -> collectives.allGather(Collective.ALL_GATHER, value));
  }

  @Override
  public void reduce(
      int root, MemorySegment source, @Nullable MemorySegment result, Datatype type, Op op) {
    run("reduce", () -> collectives.reduce(root, false, source, result, type, op));
  }

  @Override
  public void allReduce(MemorySegment source, MemorySegment result, Datatype type, Op op) {
    run("allReduce", () -> collectives.reduce(0, true, source, result, type, op));
  }

  @Override
  public long allReduce(long value, Op op) {
    long[] cell = {value};
    allReduce(MemorySegment.ofArray(cell), MemorySegment.ofArray(cell), Datatype.LONG, op);
    return cell[0];
  }

  @Override
  public double allReduce(double value, Op op) {
    double[] cell = {value};
    allReduce(MemorySegment.ofArray(cell), MemorySegment.ofArray(cell), Datatype.DOUBLE, op);
    return cell[0];
  }

  @Override
  public void send(int destination, int tag, MemorySegment data) {
    run("send", () -> messages.send(destination, tag, data));
  }

  @Override
  public Status receive(int source, int tag, MemorySegment buffer) {
    return call("receive", () -> messages.receive(source, tag, buffer));
  }

  @Override
  public Request isend(int destination, int tag, MemorySegment data) {
    return call(
        "isend",
        () -> new PendingRequest(engine, this, messages.startSend(destination, tag, data)));
  }

  @Override
  public Request ireceive(int source, int tag, MemorySegment buffer) {
    return call(
        "ireceive",
        () -> new PendingRequest(engine, this, messages.startReceive(source, tag, buffer)));
  }

  @Override
  public Status probe(int source, int tag) {
    return call("probe", () -> messages.probe(source, tag, true).orElseThrow());
  }

  @Override
  public Optional<Status> iprobe(int source, int tag) {
    return call("iprobe", () -> messages.probe(source, tag, false));
  }

  @Override
  public int[] failedRanks() {
    engine.lock();
    try {
      return engine.membership.crashed().stream()
          .flatMapToInt(rank -> group().rankOf(rank).stream())
          .sorted()
          .toArray();
    } finally {
      engine.unlock();
    }
  }

  @Override
  public void onFailure(IntConsumer listener) {
    run(
        "onFailure",
        () -> {
          Checks.given(listener, ErrorClass.ARG, "listener");
          engine.locked(
              () ->
                  engine.lifecycle.listen(
                      team.context(rank()), rank -> group().rankOf(rank).ifPresent(listener)));
        });
  }

  @Override
  public ErrorHandler<Communicator> errorHandler() {
    return handler;
  }

  @Override
  public void setErrorHandler(ErrorHandler<Communicator> newHandler) {
    run(
        "setErrorHandler",
        () -> handler = Checks.given(newHandler, ErrorClass.ERRHANDLER, "error handler"));
  }

  @Override
  public void abort(int status) {
    engine.locked(
        () -> {
          try {
            for (int rank = 0; rank < size(); rank++) {
              if (rank != rank()) {
                team.send(engine.links, rank, new Control.Abort(status));
              }
            }
            engine.await(_ -> engine.links.isFlushed(), 0, Engine.ANYBODY, ABORT_NANOS);
          } finally {
            engine.lifecycle.onAbort(engine.settings.rank(), status);
          }
        });
    engine.checkRunning();
  }

  @Override
  public void close() {
    int context = team.context(team.rank());
    // The world and self belong to the cluster, and end with it.
    if (!closed && context > JobLifecycle.SELF) {
      closed = true;
      engine.locked(
          () -> {
            engine.messenger.close(context);
            engine.lifecycle.dropListeners(context);
          });
    }
  }

  @Override
  public TimeLimit timeLimit() {
    return timeLimit;
  }

  @Override
  public RuntimeException failure(String call, RuntimeException e) {
    return handle(Checks.inCall(call, this, e));
  }

  RmaException handle(RmaException error) {
    handler.onError(facade, error);
    return error;
  }

  private void run(String call, Runnable body) {
    call(
        call,
        () -> {
          body.run();
          return this;
        });
  }

  private <T> T call(String call, Supplier<T> body) {
    if (closed) {
      throw node.world.handle(
          Checks.inCall(call, this, new RmaException(ErrorClass.COMM, "it is closed")));
    }
    try {
      node.checkOpen();
      return body.get();
    } catch (RuntimeException e) {
      throw failure(call, e);
    }
  }

  @Override
  public String toString() {
    return name + " at rank " + team.rank();
  }
}
