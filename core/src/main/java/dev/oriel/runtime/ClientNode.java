package dev.oriel.runtime;

import dev.oriel.ErrorClass;
import dev.oriel.RemoteWindow;
import dev.oriel.RmaException;
import dev.oriel.Transport;
import dev.oriel.access.HandleGroup;
import dev.oriel.bootstrap.AddressBook;
import dev.oriel.bootstrap.ClientHandshakes;
import dev.oriel.bootstrap.Handshaker;
import dev.oriel.bootstrap.LinkMaker;
import dev.oriel.bootstrap.NetworkSetup;
import dev.oriel.client.Connections;
import dev.oriel.client.Directory;
import dev.oriel.config.HostPort;
import dev.oriel.config.Settings;
import dev.oriel.epoch.LazyLocks;
import dev.oriel.membership.Membership;
import dev.oriel.message.Messenger;
import dev.oriel.origin.Origin;
import dev.oriel.progress.Agent;
import dev.oriel.progress.AgentHints;
import dev.oriel.progress.Contexts;
import dev.oriel.progress.Engine;
import dev.oriel.progress.EngineLock;
import dev.oriel.progress.Links;
import dev.oriel.progress.Tasks;
import dev.oriel.progress.Waiter;
import dev.oriel.request.Futures;
import dev.oriel.rma.OperationCounters;
import dev.oriel.rma.Operations;
import dev.oriel.rma.Staging;
import dev.oriel.spi.Link;
import dev.oriel.spi.Network;
import dev.oriel.support.Checks;
import dev.oriel.support.Failures;
import dev.oriel.support.Platform;
import dev.oriel.window.HandleState;
import dev.oriel.wire.Chunks;
import dev.oriel.wire.Fault;
import dev.oriel.wire.Limits;
import java.util.EnumMap;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;

/** One client. It is built from the lower parts of a rank, with no job and no memory of its own. */
public final class ClientNode implements LinkMaker {
  private static final Fault CLOSED = new Fault(ErrorClass.COMM, "the client is closed");

  private final Engine engine;
  private final Links links;
  private final Contexts contexts = new Contexts();
  private final Handshaker handshaker;
  private final Directory directory;
  private final HandleGroup handles;
  private final Network tcp;
  private final AtomicBoolean closing = new AtomicBoolean();
  private final String description;

  /** The clock of the handshakes, which stands still while the agent cannot run. */
  private long awakeNanos;

  private ClientNode(Settings settings, Platform platform, List<HostPort> addresses) {
    description = "the client of " + addresses.getFirst();
    var lock = new EngineLock(platform);
    engine = new Engine(lock);
    var networks = new EnumMap<Transport, Network>(Transport.class);
    var hints = new AgentHints(networks.values());
    var tasks = new Tasks(platform, hints);
    var chunks = new Chunks();
    var alone = new Membership(0, 1);
    links = new Links(engine, chunks, tasks, hints, alone);
    var waiter = new Waiter(engine, lock, platform, links, hints);
    // Half of the cores are left to the program, however many of its threads wait.
    waiter.share(2);
    var origin = new Origin(links, 1);
    handshaker =
        new Handshaker(
            settings, new AddressBook(settings), chunks, () -> awakeNanos, _ -> new byte[0]);
    var connections =
        new Connections(
            links,
            contexts,
            origin,
            new ClientHandshakes(settings, handshaker),
            networks,
            settings.failureTimeout(),
            this::tick);
    directory =
        new Directory(engine, platform, waiter, connections, addresses, settings.joinTimeout());
    var staging = new Staging();
    var counters = new OperationCounters();
    handles =
        new HandleGroup(
            new HandleGroup.Parts(
                engine,
                new Futures(engine, platform, waiter, new Messenger(links), alone),
                new HandleState.Assembler(
                    engine, waiter, links, contexts, origin, new LazyLocks(), -1),
                window -> new Operations(engine, staging, counters, window)),
            Limits.CLIENT_HANDLES);
    tasks.add(connections, 0);
    var agent =
        new Agent(settings, platform, engine, lock, hints, tasks, links, waiter, handshaker, this);
    tcp = engine.get(() -> NetworkSetup.openTcp(platform, agent, -1, networks));
  }

  public static ClientNode connect(Options options, String addresses) {
    var parsed =
        Stream.of(Checks.given(addresses, ErrorClass.ARG, "address").split(",", -1))
            .map(text -> HostPort.parse("the service's address", text, 1))
            .toList();
    var node = new ClientNode(Settings.ofClient(options.variables()), new Platform() {}, parsed);
    try {
      node.directory.connect();
      return node;
    } catch (RuntimeException e) {
      node.close();
      throw e;
    }
  }

  private void tick(long nanos) {
    awakeNanos += nanos;
    handshaker.expire(awakeNanos);
  }

  public RemoteWindow open(String name, boolean readOnly) {
    try {
      engine.checkOpen();
      Checks.publishedName(name);
      return handles.open(directory.find(name, readOnly));
    } catch (RmaException e) {
      throw Checks.inCall("open(\"" + name + "\")", description, e);
    }
  }

  public void close() {
    if (closing.getAndSet(true)) {
      return;
    }
    var failures = new Failures();
    handles.closeAll(failures);
    engine.locked(
        () -> {
          engine.stop(CLOSED);
          contexts.all().forEach(handle -> handle.onStopped(CLOSED));
          handshaker.closeAll();
          links.closeAll();
          tcp.close();
        });
    failures.throwFirst();
  }

  @Override
  public void accepted(Transport transport, Link link) {
    link.close();
  }

  @Override
  public void dialWanted(long now) {}
}
