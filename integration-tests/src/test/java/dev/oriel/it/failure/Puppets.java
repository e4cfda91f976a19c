package dev.oriel.it.failure;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.Transport;
import dev.oriel.it.process.Command;
import dev.oriel.it.process.Running;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.BooleanSupplier;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** A job of {@link Puppet}s, whose calls, deaths and pauses a test puts in the order it wants. */
final class Puppets implements AutoCloseable {
  /** A process, the command whose output holds its own, and how many orders it has had. */
  private static final class Actor {
    final ProcessHandle process;
    final Running command;
    int orders;

    Actor(ProcessHandle process, Running command) {
      this.process = process;
      this.command = command;
    }
  }

  private final Path folder;
  private final Map<String, String> settings = new HashMap<>();
  private final Map<Integer, Actor> actors = new HashMap<>();
  private final List<Running> commands = new ArrayList<>();

  /** By default no timeout is short enough to be what notices a failure. */
  Puppets(Path folder, Transport transport, int size) {
    this.folder = folder;
    set("ORIEL_SIZE", Integer.toString(size));
    set("ORIEL_TRANSPORT", transport.name());
    set("ORIEL_RENDEZVOUS", "file:" + folder.resolve("address"));
    set("ORIEL_SECRET", UUID.randomUUID().toString());
    set("ORIEL_FAILURE_TIMEOUT", "1h");
    set("ORIEL_JOIN_TIMEOUT", "1h");
  }

  /** Sets a variable for the processes that are started from now on. */
  Puppets set(String name, String value) {
    settings.put(name, value);
    return this;
  }

  /** Gives a command the job's settings. */
  Command configure(Command command) {
    settings.forEach(command::env);
    return command;
  }

  /** Returns the command of a rank that has no launcher. */
  Command java(int rank, Class<?> main, String... arguments) {
    return configure(Command.java(main, arguments)).env("ORIEL_RANK", Integer.toString(rank));
  }

  /** Starts these ranks without a launcher, and has them begin to join. */
  void start(int... ranks) {
    IntStream.of(ranks).forEach(rank -> start(rank, UnaryOperator.identity()));
  }

  /** Starts a process that this class knows by this number. The change may give it another rank. */
  void start(int number, UnaryOperator<Command> change) {
    Running process = run(change.apply(java(number, Puppet.class, folder.toString())));
    adopt(number, process.handle(), process);
  }

  /** Starts all ranks under {@code oriel run}, and has them begin to join. */
  Running launch(String... options) {
    int size = Integer.parseInt(settings.get("ORIEL_SIZE"));
    Command command = Command.ranks(size, Puppet.class, folder.toString()).option(options);
    Running job = run(configure(command));
    IntStream.range(0, size).forEach(rank -> adopt(rank, job.rank(rank), job));
    return job;
  }

  /** Waits until the launcher has started a rank again, and has the new process begin to join. */
  void awaitRestart(int rank) {
    Actor old = actors.get(rank);
    await(rank, "to be ended", () -> !old.process.isAlive());
    adopt(rank, old.command.rank(rank), old.command);
  }

  private Running run(Command command) {
    commands.add(command.limit(Duration.ofSeconds(100)).start());
    return commands.getLast();
  }

  private void adopt(int rank, ProcessHandle process, Running command) {
    actors.put(rank, new Actor(process, command));
    order("join", rank);
  }

  /** Waits until the ranks have joined, "early" or "late", and returns them. */
  int[] joined(String when, int... ranks) {
    assertThat(answer(ranks)).as(this::logs).isEqualTo(when);
    return ranks;
  }

  void kill(int rank) {
    ProcessHandle process = actors.get(rank).process;
    process.destroyForcibly();
    await(rank, "to end", () -> !process.isAlive());
  }

  void signal(int rank, String name) {
    Running.signal(actors.get(rank).process, name);
  }

  /** Returns a rank's standard error so far. */
  String log(int rank) {
    return actors.get(rank).command.err();
  }

  /** Returns once each of the ranks sleeps in the call, or has finished it. */
  void begin(String order, int... ranks) {
    order(order, ranks);
    awaitBegun(ranks);
  }

  void awaitBegun(int... ranks) {
    IntStream.of(ranks).forEach(rank -> read(rank, "begun"));
  }

  /** Returns the answer to the ranks' last orders, which must be the same on all. */
  String answer(int... ranks) {
    List<String> answers = answers(ranks);
    assertThat(answers).as(this::logs).containsOnly(answers.getFirst());
    return answers.getFirst();
  }

  List<String> answers(int... ranks) {
    return IntStream.of(ranks).mapToObj(rank -> read(rank, "answer")).toList();
  }

  /** Has the ranks make a call, and returns their one answer. */
  String ask(String order, int... ranks) {
    order(order, ranks);
    return answer(ranks);
  }

  void expect(String order, String answer, int... ranks) {
    assertThat(ask(order, ranks)).as(() -> order + logs()).isEqualTo(answer);
  }

  /** Has the ranks make a call that throws on all of them, with this in its message. */
  void expectError(String order, String text, int... ranks) {
    order(order, ranks);
    assertThat(answers(ranks)).as(() -> order + logs()).allMatch(each -> each.contains(text));
  }

  /** Asks each of the ranks until it gives this answer. */
  void awaitAnswer(String order, String answer, int... ranks) {
    for (int rank : ranks) {
      await(rank, "to answer " + order + " with " + answer, () -> ask(order, rank).equals(answer));
    }
  }

  /** Has the ranks close their clusters, and waits for their processes to succeed. */
  void finish(int... ranks) {
    expect("close", "done", ranks);
    for (int rank : ranks) {
      Actor actor = actors.get(rank);
      await(rank, "to exit", () -> !actor.process.isAlive());
      actor.command.await().assertSuccess();
    }
  }

  private void order(String order, int... ranks) {
    try {
      for (int rank : ranks) {
        Actor actor = actors.get(rank);
        Puppet.write(Puppet.file(folder, actor.process.pid(), actor.orders++, "order"), order);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private String read(int rank, String kind) {
    Actor actor = actors.get(rank);
    Path file = Puppet.file(folder, actor.process.pid(), actor.orders - 1, kind);
    await(rank, "to write " + file, () -> Files.exists(file) || !actor.process.isAlive());
    try {
      return Files.readString(file);
    } catch (IOException e) {
      throw new AssertionError("rank " + rank + " has ended" + logs(), e);
    }
  }

  void await(int rank, String what, BooleanSupplier condition) {
    try {
      actors.get(rank).command.awaitThat("rank " + rank + " " + what, condition);
    } catch (AssertionError e) {
      throw new AssertionError(e.getMessage() + logs(), e);
    }
  }

  private String logs() {
    return commands.stream()
        .map(command -> "\n-- process " + command.handle().pid() + ":\n" + command.err())
        .collect(joining());
  }

  @Override
  public void close() {
    actors.values().forEach(actor -> actor.process.destroyForcibly());
    commands.forEach(Running::close);
  }
}
