package dev.oriel.runtime;

import dev.oriel.Communicator;
import dev.oriel.Group;
import dev.oriel.Interceptor;
import dev.oriel.RmaException;
import dev.oriel.Transport;
import dev.oriel.access.HandleGroup;
import dev.oriel.bootstrap.AddressBook;
import dev.oriel.bootstrap.ClientHandshakes;
import dev.oriel.bootstrap.Connector;
import dev.oriel.bootstrap.Handshaker;
import dev.oriel.bootstrap.Lobby;
import dev.oriel.bootstrap.LocalPeers;
import dev.oriel.bootstrap.NetworkSetup;
import dev.oriel.bootstrap.Report;
import dev.oriel.bootstrap.Welcomes;
import dev.oriel.check.Checker;
import dev.oriel.comm.Channel;
import dev.oriel.comm.CollectiveCalls;
import dev.oriel.config.Claims;
import dev.oriel.config.ServiceSettings;
import dev.oriel.config.Settings;
import dev.oriel.epoch.LazyLocks;
import dev.oriel.facade.CommunicatorFactory;
import dev.oriel.facade.Handles;
import dev.oriel.facade.Interception;
import dev.oriel.job.Arrivals;
import dev.oriel.job.Dialing;
import dev.oriel.job.JobFrames;
import dev.oriel.job.JobSender;
import dev.oriel.job.JoinTimer;
import dev.oriel.job.Leaving;
import dev.oriel.job.LobbyKeeper;
import dev.oriel.job.Newcomers;
import dev.oriel.job.RankFailures;
import dev.oriel.job.Reporter;
import dev.oriel.job.Shutdown;
import dev.oriel.job.Startup;
import dev.oriel.membership.Agreements;
import dev.oriel.membership.FailureDetector;
import dev.oriel.membership.Membership;
import dev.oriel.message.Messenger;
import dev.oriel.origin.Origin;
import dev.oriel.progress.Agent;
import dev.oriel.progress.AgentHints;
import dev.oriel.progress.Contexts;
import dev.oriel.progress.Dispatcher;
import dev.oriel.progress.Engine;
import dev.oriel.progress.EngineLock;
import dev.oriel.progress.Heartbeats;
import dev.oriel.progress.Links;
import dev.oriel.progress.Tasks;
import dev.oriel.progress.TimeLimit;
import dev.oriel.progress.Waiter;
import dev.oriel.request.Futures;
import dev.oriel.rma.OperationCounters;
import dev.oriel.rma.Operations;
import dev.oriel.rma.Staging;
import dev.oriel.service.ClientPort;
import dev.oriel.service.Clients;
import dev.oriel.service.Publications;
import dev.oriel.service.Publisher;
import dev.oriel.shm.SharedMemory;
import dev.oriel.spi.Log;
import dev.oriel.spi.Network;
import dev.oriel.support.Failures;
import dev.oriel.support.Platform;
import dev.oriel.target.Target;
import dev.oriel.window.HandleState;
import dev.oriel.window.RankGuests;
import dev.oriel.window.WindowAssembler;
import dev.oriel.window.WindowFactory;
import dev.oriel.window.WindowFrames;
import dev.oriel.window.WindowMemory;
import dev.oriel.window.WindowState;
import dev.oriel.wire.Chunks;
import dev.oriel.wire.Fault;
import dev.oriel.wire.Handshake;
import dev.oriel.wire.Team;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One rank, from joining its job to leaving it. It builds every part, from the bottom up. */
public final class Node {
  final Engine engine;
  final Map<Transport, Network> networks = new EnumMap<>(Transport.class);
  final Contexts contexts = new Contexts();
  final Membership membership;
  final Links links;
  final Messenger messenger;
  final Handshaker handshaker;
  final AddressBook addressBook;
  final Lobby lobby;
  final Report report;
  final Welcomes welcomes;
  final LocalPeers localPeers;
  final Connector connector;
  final Shutdown shutdown;
  final RankFailures rankFailures;
  private final Futures futures;
  final WindowAssembler windows;
  final Publisher publisher;

  private final Settings settings;
  private final Platform platform;
  private final Chunks chunks = new Chunks();
  private final Staging staging = new Staging();
  private final OperationCounters counters = new OperationCounters();
  private final Handles handles = new Handles();
  private final AgentHints hints = new AgentHints(networks.values());
  private final Leaving leaving;
  private final Target target;
  private final Waiter waiter;
  final Agent agent;

  private final Interception interception;
  private final Newcomers newcomers;
  private final CommunicatorFactory factory;

  /** A running job that admits this rank replaces both, before it has joined. */
  private Communicator world;

  private Communicator self;
  private boolean joinedLate;
  private final AtomicBoolean closing = new AtomicBoolean();
  private volatile @Nullable CountersBean bean;

  Node(Settings settings, Platform platform, SharedMemory shm, List<Interceptor> interceptors) {
    this.settings = settings;
    this.platform = platform;
    int rank = settings.rank();
    var everybody = Group.of(IntStream.range(0, settings.size()).toArray());
    var lock = new EngineLock(platform);
    engine = new Engine(lock);
    membership = new Membership(rank, settings.size());
    var detector = new FailureDetector(settings.failureTimeout().toNanos(), platform.nanoTime());
    var tasks = new Tasks(platform, hints);
    links = new Links(engine, chunks, tasks, hints, membership);

    waiter = new Waiter(engine, lock, platform, links, hints);

    var origin = new Origin(links, settings.size());

    messenger = new Messenger(links);
    addressBook = new AddressBook(settings);
    handshaker =
        new Handshaker(settings, addressBook, chunks, detector::awakeNanos, this::snapshot);
    localPeers = new LocalPeers(settings, addressBook, shm);
    var sender = new JobSender(links, membership);
    var agreements = new Agreements(links, membership, Contexts.JOB);
    shutdown =
        new Shutdown(
            engine,
            platform,
            links,
            sender,
            waiter,
            contexts,
            membership,
            handshaker,
            networks.values());
    leaving = new Leaving(engine, links, sender, contexts, membership, messenger, agreements);
    rankFailures =
        new RankFailures(
            settings,
            engine,
            platform,
            links,
            sender,
            contexts,
            membership,
            detector,
            messenger,
            addressBook,
            agreements,
            leaving,
            shutdown);
    var arrivals = new Arrivals(sender, membership, addressBook, rankFailures);
    target = new Target(links, platform::nanoTime, rankFailures.contacts::isLost);
    var dialing =
        new Dialing(
            links,
            membership,
            rankFailures.contacts,
            rankFailures.rollCall,
            rankFailures,
            shutdown,
            settings.requireMajority());
    lobby = new Lobby(settings, handshaker, addressBook, dialing);
    report = new Report(settings, handshaker, addressBook);
    welcomes = new Welcomes(addressBook);
    connector =
        new Connector(
            settings,
            handshaker,
            addressBook,
            lobby,
            welcomes,
            networks,
            dialing,
            localPeers,
            platform::nanoTime);
    agent =
        new Agent(
            settings, platform, engine, lock, hints, tasks, links, waiter, handshaker, connector);
    newcomers =
        new Newcomers(
            settings,
            platform,
            engine,
            waiter,
            membership,
            arrivals,
            addressBook,
            localPeers,
            lobby,
            welcomes,
            networks);
    var jobFrames =
        new JobFrames(
            sender, contexts, membership, agreements, arrivals, leaving, rankFailures, shutdown);
    contexts.add(Contexts.JOB, jobFrames);
    links.open(
        new Dispatcher(links, contexts, messenger, origin),
        jobFrames,
        peer -> {
          rankFailures.contacts.watch(peer);
          connector.want(peer);
        });
    tasks.add(
        new Heartbeats(
            platform, links, detector, rankFailures.contacts, rankFailures.rollCall, handshaker),
        0);

    var lazyLocks = new LazyLocks();
    Channel.Opener channels =
        (team, count) -> {
          var timeLimit = new TimeLimit(engine, waiter, lazyLocks, rank, count);
          return new Channel(links, messenger, membership, team, timeLimit);
        };

    windows =
        new WindowAssembler(
            engine, links, contexts, channels, membership, origin, lazyLocks, target);
    futures = new Futures(engine, platform, waiter, messenger, membership);
    var handleParts =
        new HandleGroup.Parts(
            engine,
            futures,
            new HandleState.Assembler(engine, waiter, links, contexts, origin, lazyLocks, rank),
            window -> new Operations(engine, staging, counters, window));
    contexts.add(Contexts.GUESTS, new RankGuests(contexts, target));
    var publications = new Publications(addressBook, membership);
    publisher = new Publisher(engine, publications, clientPort(publications));
    interception =
        new Interception(
            interceptors, settings.lateResults(), settings.check() ? new Checker(platform) : null);
    factory =
        new CommunicatorFactory(
            engine,
            platform,
            links,
            contexts,
            messenger,
            membership,
            agreements,
            channels,
            futures,
            interception,
            handles,
            handleParts,
            publisher,
            newcomers,
            new Job());
    world = factory.open(new Team(everybody, rank, _ -> Contexts.WORLD), "the world");
    self = factory.open(new Team(everybody.include(rank), 0, _ -> Contexts.SELF), "self");
  }

  private @Nullable ClientPort clientPort(Publications publications) {
    ServiceSettings service = settings.service();
    if (service == null) {
      return null;
    }
    var clients =
        new Clients(links, target, publications, settings.failureTimeout(), service.lockLimit());
    var handshakes = new ClientHandshakes(settings, handshaker);
    return new ClientPort(
        service, engine, addressBook, networks, handshakes, publications, clients);
  }

  private final class Job implements CommunicatorFactory.Job {
    @Override
    public long sharingDomain() {
      return localPeers.sharingDomain();
    }

    @Override
    public WindowFactory newWindow(Team parent, CollectiveCalls collectives) {
      var memory = new WindowMemory(settings, platform, localPeers, parent);
      return new WindowFactory(engine, windows, localPeers, memory, parent, collectives);
    }

    @Override
    public void abort(Team team, int status) {
      engine.locked(() -> shutdown.abort(team, status));
    }
  }

  public static Node join(Options options) {
    var platform = new Platform() {};
    Settings settings = options.settings((place, cause) -> excuse(place, platform, cause));
    return join(settings, platform, new SharedMemory(), options.interceptors());
  }

  static Node join(
      Settings settings, Platform platform, SharedMemory shm, List<Interceptor> interceptors) {
    var node = new Node(settings, platform, shm, interceptors);
    try {
      node.meet(null);
      return node;
    } catch (RuntimeException e) {
      node.engine.locked(() -> node.shutdown.stop(Fault.CLOSED));
      throw e;
    }
  }

  /** Tells the ranks that come soon why this one cannot join, so that they need not wait for it. */
  private static void excuse(Settings settings, Platform platform, RmaException cause) {
    if (settings.size() > 1) {
      var node =
          new Node(
              settings.forExcuse(Startup.EXCUSE_LIMIT), platform, new SharedMemory(), List.of());
      try {
        node.meet(String.valueOf(cause.getMessage()));
      } catch (RmaException _) {
        // It always ends so, and the cause says more.
      } finally {
        node.engine.locked(() -> node.shutdown.stop(Fault.CLOSED));
      }
    }
  }

  private void meet(@Nullable String excuse) {
    var setup = new NetworkSetup(settings, platform, agent, networks, connector.choice, localPeers);
    var timer = new JoinTimer(settings, platform, engine, waiter);
    Network tcp = engine.get(setup::openTcp);
    var reporter = new Reporter(settings, engine, timer, tcp, report, addressBook, welcomes);
    var keeper = new LobbyKeeper(settings, engine, timer, lobby, handshaker, addressBook, reporter);
    Handshake.Member own =
        new Startup(settings, engine, timer, setup, tcp, addressBook.token(), keeper, reporter)
            .meet(excuse, cause -> excuse(settings, platform, cause));

    settings.rendezvous().keepSecret();
    newcomers.listensAt(own);
    Welcomes.Admission admission = engine.get(welcomes::received);
    if (admission != null) {
      joinedLate = true;
      Team team = Newcomers.worldOf(admission);
      world = factory.open(team, "the world");
      self = factory.open(new Team(Group.of(admission.self()), 0, _ -> Contexts.SELF), "self");
      engine.locked(() -> newcomers.enter(admission));
    }

    engine.locked(
        () -> {
          setup.checkEverybody(addressBook);
          localPeers.checkRequirement();
          waiter.share(localPeers.ranksOnHost());
          rankFailures.closeRing();
          hints.wake();
        });
    if (joinedLate) {
      factory.settleWorld();
    }
    if (settings.jmx() && ModuleLayer.boot().findModule("java.management").isPresent()) {
      bean = CountersBean.register(settings.rank(), this::counts);
    } else if (settings.jmx()) {
      Log.warnNow(
          "ORIEL_JMX is ignored, because this Java runs without the module java.management");
    }
  }

  private byte[] snapshot(boolean withEndpoints) {
    return new Snapshots(
            settings, links, membership, rankFailures.contacts, addressBook, counters, publisher)
        .take(platform.nanoTime(), leaving.hasBegun(), windowStates(), withEndpoints);
  }

  private List<WindowState> windowStates() {
    return contexts.all().stream()
        .filter(WindowFrames.class::isInstance)
        .map(frames -> ((WindowFrames) frames).window())
        .toList();
  }

  public Counts counts() {
    return engine.get(
        () ->
            new Counts(
                counters.operations(),
                counters.bytes(),
                target.queuedLocks(),
                membership.crashed().size()));
  }

  public Communicator world() {
    return world;
  }

  public Communicator self() {
    return self;
  }

  public boolean joinedLate() {
    return joinedLate;
  }

  public Handles handles() {
    return handles;
  }

  public void profilingControl(int level) {
    interception.control(level);
  }

  public Transports transports() {
    return new Transports(
        settings, engine, waiter, links, membership, localPeers, connector.choice);
  }

  /** Stops at once, as far as the other ranks can tell like a process that has died. */
  void crash() {
    engine.locked(() -> shutdown.resign("it called Cluster.crash"));
  }

  public void close() {
    close(() -> {});
  }

  /** Leaves the job, and runs {@code onEnd} on another thread once the others have left too. */
  void close(Runnable onEnd) {
    if (closing.getAndSet(true)) {
      return;
    }
    var failures = new Failures();
    handles.closeAll(failures);
    engine.close();
    Claims.leave(settings);
    CountersBean registered = bean;
    if (registered != null) {
      registered.unregister();
    }
    engine.locked(leaving::begin);
    engine.locked(futures.workers::await);
    Runnable rest =
        () -> {
          engine.locked(this::linger);
          if (engine.get(membership::isFinished)) {
            settings.rendezvous().withdrawRanks();
          }
          onEnd.run();
        };
    try {
      platform.start("oriel-linger-" + settings.rank(), rest);
    } catch (RmaException _) {
      // No thread is to be had, and the others may still need this rank's windows.
      rest.run();
    }
    failures.throwFirst();
  }

  private void linger() {
    shutdown.linger();
    windowStates().forEach(WindowState::release);
    messenger.clear();
    chunks.clear();
    staging.clear();
  }
}
