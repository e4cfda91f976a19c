package dev.oriel.it.conformance;

import static dev.oriel.LockType.SHARED;
import static dev.oriel.it.conformance.Fixtures.hear;
import static dev.oriel.it.conformance.Fixtures.longs;
import static dev.oriel.it.conformance.Fixtures.onRank;
import static dev.oriel.it.conformance.Fixtures.refused;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.oriel.AttributeKey;
import dev.oriel.Communicator;
import dev.oriel.Epoch;
import dev.oriel.ErrorClass;
import dev.oriel.ErrorHandler;
import dev.oriel.Group;
import dev.oriel.Interceptor;
import dev.oriel.Op;
import dev.oriel.Request;
import dev.oriel.RmaException;
import dev.oriel.Status;
import dev.oriel.Window;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Tag;

/** Error handlers, errors found at the target, and interceptors. */
@RanksOnly("error handlers and interceptors")
class HandlersTest {
  private final List<String> seen = new CopyOnWriteArrayList<>();

  private <T> ErrorHandler<T> recording(String name) {
    return (_, error) -> seen.add(name + " " + error.errorClass());
  }

  @OnEveryFabric
  @Tag("H1")
  @Tag("H2")
  @Tag("S1")
  @Tag("S2")
  @Tag("S3")
  @Tag("S4")
  void eachErrorGoesToTheHandlerOfItsObject(Fabric fabric) {
    fabric.run(
        1,
        world -> {
          world.setErrorHandler(recording("world"));
          Communicator parent = world.dup();
          assertThat(parent.errorHandler()).isSameAs(world.errorHandler());
          parent.setErrorHandler(recording("parent"));
          refused(ErrorClass.SIZE, () -> parent.allocateWindow(-1));
          Window window = parent.allocateWindow(8);
          refused(ErrorClass.RANK, () -> window.unlock(1));
          assertThat(seen).as("a new window inherits no handler").containsExactly("parent SIZE");
          window.setErrorHandler(recording("own"));
          refused(ErrorClass.RMA_SYNC, () -> window.unlock(0));
          refused(ErrorClass.OTHER, () -> window.deleteAttribute(AttributeKey.SIZE));
          refused(ErrorClass.RMA_FLAVOR, () -> window.attach(longs(1)));
          window.free();
          refused(ErrorClass.WIN, () -> window.unlock(0));
          refused(ErrorClass.WIN, () -> window.name());
          assertThat(seen)
              .containsExactly(
                  "parent SIZE",
                  "own RMA_SYNC",
                  "own OTHER",
                  "own RMA_FLAVOR",
                  "world WIN",
                  "world WIN");
        });
  }

  @OnEveryFabric
  @Tag("H3")
  @Tag("N4")
  void aHandlerRunsOnceOnTheCallersThreadAndMayThrowInstead(Fabric fabric) {
    fabric.run(
        1,
        world -> {
          Window window = world.allocateWindow(8);
          var calls = new ArrayList<List<Object>>();
          ErrorHandler<Window> handler =
              (source, error) -> calls.add(List.of(source, error, Thread.currentThread()));
          window.setErrorHandler(handler);
          assertThat(window.errorHandler()).isSameAs(handler);
          Task.start(
                  () -> {
                    RmaException error =
                        refused(ErrorClass.RMA_SYNC, () -> window.put(0, 0, new long[1]));
                    assertThat(calls)
                        .containsExactly(List.of(window, error, Thread.currentThread()));
                  })
              .join();
          window.setErrorHandler(
              (_, error) -> {
                throw new IllegalStateException("mine", error);
              });
          assertThatThrownBy(() -> window.flush(0))
              .isInstanceOf(IllegalStateException.class)
              .hasMessage("mine");
        });
  }

  @OnEveryFabric
  @Tag("H4")
  void callErrorHandlerRunsTheHandlerAndReturns(Fabric fabric) {
    fabric.run(
        1,
        world -> {
          Window window = world.allocateWindow(0);
          window.callErrorHandler(ErrorClass.OTHER);
          window.setErrorHandler(recording("own"));
          window.callErrorHandler(ErrorClass.RMA_CONFLICT);
          assertThat(seen).containsExactly("own RMA_CONFLICT");
        });
  }

  @OnEveryFabric
  @Tag("H5")
  @Tag("V9")
  void anErrorAtTheTargetIsRaisedOnceAtTheOriginByTheCompletingCall(Fabric fabric) {
    fabric.run(
        2,
        world -> {
          Backing.Exposed exposed = Backing.ATTACHED_NATIVE.expose(world, 8);
          Window window = exposed.window();
          long outside = exposed.at(1, 8);
          window.setErrorHandler(recording("rank " + world.rank()));
          onRank(
              world,
              0,
              () -> {
                window.lock(SHARED, 1);
                window.putLong(1, outside, 1);
                window.accumulateLong(1, exposed.at(1, 0), 1, Op.SUM);
                refused(ErrorClass.RMA_RANGE, () -> window.flush(1));
                window.flush(1);
                Request request = window.rget(1, outside, longs(0));
                refused(ErrorClass.RMA_RANGE, () -> request.await());
                refused(ErrorClass.RMA_RANGE, () -> window.fetchAndAdd(1, outside, 1));
                window.unlock(1);
                window.lockAll();
                window.putLong(1, outside, 1);
                refused(ErrorClass.RMA_RANGE, () -> window.unlockAll());
              });
          if (world.rank() == 0) {
            window.start(Group.of(1));
            window.putLong(1, outside, 1);
            refused(ErrorClass.RMA_RANGE, () -> window.complete());
          } else {
            window.post(Group.of(0));
            window.await();
          }
          window.fence();
          if (world.rank() == 0) {
            window.putLong(1, outside, 1);
            refused(ErrorClass.RMA_RANGE, () -> window.fence());
          } else {
            window.fence();
          }
          assertThat(exposed.memory().get(JAVA_LONG, 0)).isEqualTo(world.rank());
          window.free();
          assertThat(seen).isEqualTo(Collections.nCopies(6, "rank 0 RMA_RANGE"));
        });
  }

  @OnEveryFabric
  @Tag("H2")
  void abortEndsTheCallsOfEveryRank(Fabric fabric) {
    fabric.run(
        2,
        world -> {
          if (world.rank() == 0) {
            assertThat(assertThrows(RmaException.class, () -> world.abort(3)))
                .hasMessageContaining("abort");
          } else {
            assertThat(assertThrows(RmaException.class, () -> hear(world, 0)))
                .hasMessageContaining("abort");
          }
        });
  }

  @OnEveryFabric
  @Tag("H6")
  void anInterceptorSeesEachOfTheProgramsCallsOnce(Fabric fabric) {
    fabric
        .tracing(seen)
        .run(
            1,
            world -> {
              Window window = world.allocateWindow(8);
              try (Epoch _ = window.lock(SHARED, 0)) {
                window.put(0, 0, new long[] {4});
                window.rget(0, 0, longs(0)).await();
                refused(ErrorClass.RMA_RANGE, () -> window.getLong(0, 8));
              }
              window.fence();
              window.free();
            });
    assertThat(seen)
        .containsExactly(
            "allocateWindow", "lock", "put", "rget", "await", "getLong", "close", "fence", "free");
  }

  @OnEveryFabric
  @Tag("H6")
  void interceptorsNestInOrderAndMayReplaceACall(Fabric fabric) {
    Interceptor outer =
        call -> call.name().equals("getLong") ? (Long) call.proceed() + 1 : call.proceed();
    Interceptor inner =
        call ->
            call.name().equals("getLong") ? (Long) call.arguments().get(1) * 10 : call.proceed();
    fabric
        .with(builder -> builder.interceptor(outer).interceptor(inner))
        .run(
            2,
            world -> {
              Window window = world.dup().allocateWindow(0);
              assertThat(window.getLong(1, 4)).isEqualTo(41);
              window.free();
            });
  }

  @OnEveryFabric
  @Tag("H7")
  void profilingControlReachesInterceptorsAndChangesNothingElse(Fabric fabric) {
    var profiler =
        new Interceptor() {
          @Override
          public Object intercept(Call call) {
            seen.add(call.name());
            return call.proceed();
          }

          @Override
          public void control(int level) {
            seen.add("level " + level);
          }
        };
    fabric
        .with(builder -> builder.interceptor(profiler))
        .join(
            1,
            cluster -> {
              cluster.profilingControl(0);
              cluster.world().barrier();
              cluster.profilingControl(2);
            });
    assertThat(seen).containsExactly("level 0", "barrier", "level 2");
  }

  @OnEveryFabric
  @Tag("H6")
  void anInterceptorSeesCallsOnRequestsAndFromCallbacks(Fabric fabric) {
    fabric
        .tracing(seen)
        .run(
            1,
            world -> {
              Request received = world.ireceive(0, 0, longs(0));
              world.send(0, 0, longs(1));
              Request.awaitAll(received);
              assertThat(received.status()).contains(new Status(0, 0, 8));
              Window window = world.createDynamicWindow();
              window.setAttribute(AttributeKey.create("k", (owner, _, _) -> owner.sync()), 1);
              window.close();
            });
    assertThat(seen)
        .containsSubsequence(
            "ireceive", "send", "status", "createDynamicWindow", "setAttribute", "close", "sync")
        .doesNotHaveDuplicates();
  }
}
