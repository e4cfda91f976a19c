package dev.oriel.facade;

import dev.oriel.AttributeKey;
import dev.oriel.ErrorClass;
import dev.oriel.ErrorHandler;
import dev.oriel.Group;
import dev.oriel.Info;
import dev.oriel.RemoteWindow;
import dev.oriel.RmaException;
import dev.oriel.Window;
import dev.oriel.access.HandleGroup;
import dev.oriel.collective.Collective;
import dev.oriel.service.Publisher;
import dev.oriel.support.Checks;
import dev.oriel.sync.WindowCloser;
import dev.oriel.window.Attributes;
import dev.oriel.window.Hints;
import dev.oriel.window.WindowState;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** A window as the program sees it: its name, attributes, hints and error handler. */
class WindowImpl extends WindowCalls implements Window {
  private static final int MAX_NAME_CHARS = 127;

  private final HandleGroup opened;
  private final Publisher publisher;
  private final UnaryOperator<RmaException> worldHandler;
  private final Window facade;
  private final Attributes attributes;
  private final WindowCloser closer;
  private volatile ErrorHandler<Window> handler = (_, _) -> {};

  /** What a window is made of. */
  record Parts(
      WindowState state,
      Interception interception,
      Handles handles,
      HandleGroup.Parts handleParts,
      Publisher publisher,
      UnaryOperator<RmaException> worldHandler) {}

  WindowImpl(Parts parts) {
    super(parts.handleParts, parts.state);
    worldHandler = parts.worldHandler;
    opened = new HandleGroup(parts.handleParts, Integer.MAX_VALUE);
    publisher = parts.publisher;
    facade = parts.interception.wrap(Window.class, this);
    attributes = new Attributes(facade, state);
    origin.timeLimit.setOwner(this);
    Runnable onEnd =
        () -> {
          parts.handles.remove(state.team.ownContext());
          operations.forgetRoutes();
        };
    closer = new WindowCloser(engine, state, attributes, opened::closeAll, onEnd);
  }

  /** Returns this window behind any interceptors. */
  Window facade() {
    return facade;
  }

  @Override
  public MemorySegment memory() {
    return call("memory", () -> state.memory.own().data());
  }

  @Override
  public long byteSize(int rank) {
    return call("byteSize", () -> Checks.target(rank, origin.size) ? state.byteSize(rank) : 0);
  }

  @Override
  public int displacementUnit(int rank) {
    return call(
        "displacementUnit",
        () -> {
          int member = queried(rank);
          return member < 0 ? 1 : state.unit(member);
        });
  }

  @Override
  public MemorySegment sharedQuery(int rank) {
    return call(
        "sharedQuery",
        () -> {
          int member = queried(rank);
          if (origin.isDynamic()) {
            throw new RmaException(ErrorClass.RMA_FLAVOR, "a dynamic window has no parts to map");
          }
          return member < 0 ? MemorySegment.NULL : state.memory.data(member);
        });
  }

  /** Returns the rank that a query is about (W4), or -1 if PROC_NULL stands for none. */
  private int queried(int rank) {
    return Checks.target(rank, origin.size)
        ? rank
        : Arrays.stream(origin.localRanks)
            .filter(r -> state.byteSize(r) > 0)
            .findFirst()
            .orElse(-1);
  }

  @Override
  public RemoteWindow open() {
    return call("open", () -> opened.open(state.asSubject(toString())));
  }

  @Override
  public void publish(String name, Info info) {
    run("publish", () -> publisher.publish(state, name, info, false));
  }

  @Override
  public void publishReadOnly(String name, Info info) {
    run("publishReadOnly", () -> publisher.publish(state, name, info, true));
  }

  @Override
  public Optional<String> clientAddress() {
    return call("clientAddress", publisher::address);
  }

  @Override
  public Group group() {
    return call("group", state.team::worldGroup);
  }

  @Override
  public long attach(MemorySegment region) {
    return call(
        "attach",
        () -> {
          if (Checks.given(region, ErrorClass.ARG, "memory").byteSize() == 0
              && !origin.isDynamic()) {
            return region.address();
          } else if (region.isNative() && region.address() == 0 && region.byteSize() > 0) {
            throw new RmaException(ErrorClass.ARG, "the memory's address is null");
          }
          Checks.exposable(region);
          return engine.get(() -> state.exposure.attach(region));
        });
  }

  @Override
  public void detach(MemorySegment region) {
    run(
        "detach",
        () -> engine.locked(() -> state.detach(Checks.given(region, ErrorClass.ARG, "memory"))));
  }

  @Override
  public String name() {
    return call("name", () -> state.name);
  }

  @Override
  public void setName(String newName) {
    run(
        "setName",
        () -> {
          var kept = new StringBuilder();
          Checks.given(newName, ErrorClass.ARG, "name")
              .codePoints()
              .limit(MAX_NAME_CHARS)
              .forEach(kept::appendCodePoint);
          state.name = kept.toString().stripTrailing();
        });
  }

  @Override
  public Info info() {
    return call("info", state::hints);
  }

  @Override
  public void setInfo(Info info) {
    run(
        "setInfo",
        () -> {
          Checks.given(info, ErrorClass.INFO, "info object");
          engine.locked(
              () -> {
                state.sequence.barrier(Collective.SET_INFO);
                state.setHints(Hints.updated(state.hints(), info));
              });
        });
  }

  @Override
  public <T> Optional<T> attribute(AttributeKey<T> key) {
    return call("attribute", () -> attributes.get(key));
  }

  @Override
  public boolean hasAttribute(AttributeKey<?> key) {
    return call("hasAttribute", () -> attributes.has(key));
  }

  @Override
  public <T> void setAttribute(AttributeKey<T> key, @Nullable T value) {
    run("setAttribute", () -> attributes.set(key, value));
  }

  @Override
  public void deleteAttribute(AttributeKey<?> key) {
    run("deleteAttribute", () -> attributes.delete(key));
  }

  @Override
  public ErrorHandler<Window> errorHandler() {
    return call("errorHandler", () -> handler);
  }

  @Override
  public void setErrorHandler(ErrorHandler<Window> newHandler) {
    run(
        "setErrorHandler",
        () -> handler = Checks.given(newHandler, ErrorClass.ERRHANDLER, "error handler"));
  }

  @Override
  public void callErrorHandler(ErrorClass errorClass) {
    ErrorClass raised =
        call("callErrorHandler", () -> Checks.given(errorClass, ErrorClass.ARG, "error class"));
    handler.onError(
        facade, new RmaException(raised, "the program raised " + raised + " on " + this));
  }

  @Override
  public int handle() {
    return call("handle", state.team::ownContext);
  }

  @Override
  public void free() {
    run("free", closer::free);
  }

  @Override
  public void close() {
    try {
      closer.close();
    } catch (RuntimeException e) {
      throw failure("close", e);
    }
  }

  @Override
  protected RuntimeException failure(String call, RuntimeException e) {
    boolean ended = origin.hasEnded();
    RmaException error = Checks.inCall(call, this, origin.explain(e));

    if (ended && error.errorClass() == ErrorClass.WIN) {
      return worldHandler.apply(error);
    }
    handler.onError(facade, error);
    return error;
  }

  @Override
  public String toString() {
    String name = state.name;
    return "window "
        + (name.isEmpty() ? state.team.ownContext() : "\"" + name + "\"")
        + " at rank "
        + state.team.rank();
  }
}
