package dev.oriel.transport.rdma;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;

/**
 * Keeps a program's arena from being closed while the adapter may write to its memory, which would
 * otherwise go to whoever allocates those pages next.
 *
 * <p>Java holds an arena open only for the length of a native call that has one of its segments as
 * an argument. So a thread passes the segment to {@code bsearch}, and waits in the comparison.
 */
@SuppressWarnings("restricted")
final class ArenaHold {
  private final CompletableFuture<Boolean> taken = new CompletableFuture<>();
  private final CompletableFuture<Boolean> unwanted = new CompletableFuture<>();
  private final CompletableFuture<Boolean> released = new CompletableFuture<>();

  private ArenaHold() {}

  static ArenaHold take(MemorySegment memory) throws IOException {
    var hold = new ArenaHold();
    Thread.ofPlatform().name("oriel-rdma-hold").daemon().start(() -> hold.run(memory));
    try {
      hold.taken.join();
      return hold;
    } catch (CompletionException e) {
      throw new IOException("the memory's arena cannot be held open", e);
    }
  }

  /** Returns once the arena can be closed. */
  void release() {
    unwanted.complete(true);
    released.join();
  }

  private void run(MemorySegment memory) {
    Linker linker = Linker.nativeLinker();
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment comparison =
          linker.upcallStub(
              MethodHandles.lookup().bind(this, "stay", MethodType.methodType(int.class)),
              FunctionDescriptor.of(JAVA_INT),
              arena);
      var search =
          linker.downcallHandle(
              linker.defaultLookup().findOrThrow("bsearch"),
              FunctionDescriptor.ofVoid(ADDRESS, ADDRESS, JAVA_LONG, JAVA_LONG, ADDRESS));
      search.invokeExact(memory, memory, 1L, 1L, comparison);
    } catch (Throwable e) {
      taken.completeExceptionally(e);
    } finally {
      released.complete(true);
    }
  }

  @SuppressWarnings("UnusedMethod") // The comparison.
  private int stay() {
    taken.complete(true);
    unwanted.join();
    return 0;
  }
}
