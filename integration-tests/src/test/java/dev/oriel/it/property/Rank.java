package dev.oriel.it.property;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.Communicator;
import dev.oriel.Group;
import dev.oriel.Request;
import dev.oriel.Window;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;

/** One rank while it runs: its window, its memory, and its operations in flight. */
final class Rank {
  /** A program tests this many times at most, and then waits. */
  private static final int POLLS = 20;

  /** The ways to complete requests. */
  enum Waiting {
    AWAIT,
    TEST,
    AWAIT_ALL,
    AWAIT_ANY,
    AWAIT_SOME
  }

  private record Flight(String step, int target, Request request, Runnable landing) {}

  final Arena confined;
  Communicator team;
  Window window;
  String step;

  /** This rank's memory, region by region. */
  MemorySegment[] regions;

  /** In a dynamic window, each region's address on each rank. */
  long[][] addresses;

  /** The sum of the tickets that this rank has drawn. */
  long tickets;

  private final List<Flight> flights = new ArrayList<>();
  private final List<MemorySegment> released = new ArrayList<>();

  Rank(Communicator world, Arena confined) {
    this.team = world;
    this.confined = confined;
  }

  /** Returns the displacement of an offset, which is a multiple of the part's unit. */
  long displacement(Part part, int region, int offset) {
    return addresses == null
        ? offset / part.unit
        : addresses[region][part.rank] + offset - part.borders[region];
  }

  Group group(List<Integer> ranks) {
    return team.group().include(ranks.stream().mapToInt(Integer::intValue).toArray());
  }

  /** Notes an operation, with its request or null, and what to check once it is complete here. */
  void issued(int target, Request request, Runnable landing) {
    flights.add(new Flight(step, target, request, landing));
  }

  /** Reuses a buffer at once, which shows if Oriel still reads or writes it (C11). */
  void release(MemorySegment buffer) {
    if (buffer != null) {
      released.add(buffer.fill((byte) 0));
    }
  }

  void completed(int target) {
    land(flight -> flight.target == target);
  }

  void completedAll() {
    land(_ -> true);
  }

  void awaitRequests(Waiting waiting) {
    Request[] requests =
        flights.stream().map(Flight::request).filter(r -> r != null).toArray(Request[]::new);
    switch (waiting) {
      case AWAIT, TEST -> {
        for (Request request : requests) {
          if (waiting == Waiting.AWAIT || !polls(request::test)) {
            request.await();
          }
          land(flight -> request.equals(flight.request));
        }
      }
      case AWAIT_ALL -> {
        Request.awaitAll(requests);
        land(flight -> flight.request != null);
      }
      case AWAIT_ANY -> {
        for (int i = 0; i < requests.length; i++) {
          Request done = requests[Request.awaitAny(requests).orElseThrow()];
          land(flight -> done.equals(flight.request));
        }
        assertThat(Request.awaitAny(requests)).isEqualTo(OptionalInt.empty());
      }
      case AWAIT_SOME -> {
        for (int left = requests.length; left > 0; ) {
          int[] some = Request.awaitSome(requests);
          assertThat(some).isNotEmpty();
          for (int index : some) {
            land(flight -> requests[index].equals(flight.request));
          }
          left -= some.length;
        }
      }
    }
  }

  static boolean polls(BooleanSupplier test) {
    for (int i = 0; i < POLLS; i++) {
      if (test.getAsBoolean()) {
        return true;
      }
    }
    return false;
  }

  /** Returns some of this rank's own memory, within one region. */
  MemorySegment own(Part part, int region, int from, int to) {
    return regions[region].asSlice(from - part.borders[region], to - from);
  }

  void checkReleasedBuffers() {
    for (MemorySegment buffer : released) {
      expect("a buffer that was complete", buffer, new byte[(int) buffer.byteSize()]);
    }
    released.clear();
  }

  static void expect(String what, MemorySegment actual, byte[] expected) {
    long at = actual.mismatch(MemorySegment.ofArray(expected));
    if (at >= 0) {
      throw new AssertionError(
          "byte %d of %s is %d, but the model has %d"
              .formatted(at, what, actual.get(JAVA_BYTE, at), expected[(int) at]));
    }
  }

  private void land(Predicate<Flight> complete) {
    for (var each = flights.iterator(); each.hasNext(); ) {
      Flight flight = each.next();
      if (complete.test(flight)) {
        each.remove();
        try {
          flight.landing.run();
          assertThat(flight.request == null || flight.request.test()).as("its request").isTrue();
        } catch (AssertionError e) {
          throw new AssertionError("%s (from %s)".formatted(e.getMessage(), flight.step), e);
        }
      }
    }
  }
}
