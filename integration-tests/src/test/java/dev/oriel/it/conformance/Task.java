package dev.oriel.it.conformance;

import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.function.Supplier;

/** A further thread of one rank, whose failure reaches whoever joins it. */
final class Task {
  static final List<Supplier<Thread.Builder>> KINDS =
      List.of(() -> Thread.ofPlatform().daemon(), Thread::ofVirtual);

  private final Blocking call = new Blocking();
  private final FutureTask<Void> result;
  private final Thread thread;

  private Task(Thread.Builder kind, Runnable body) {
    result = new FutureTask<>(() -> call.run(body), null);
    thread = kind.start(result);
  }

  static Task start(Runnable body) {
    return start(KINDS.getFirst().get(), body);
  }

  static Task start(Thread.Builder kind, Runnable body) {
    return new Task(kind, body);
  }

  Task awaitParked() {
    call.awaitParked();
    return this;
  }

  Task interrupt() {
    thread.interrupt();
    return this;
  }

  void join() {
    try {
      result.get();
    } catch (ExecutionException | InterruptedException e) {
      thread.interrupt();
      throw new AssertionError("a thread of the rank failed", e);
    }
  }
}
