package dev.oriel.global;

import static dev.oriel.global.support.Arguments.given;

import dev.oriel.Client;
import dev.oriel.Communicator;
import dev.oriel.ErrorClass;
import dev.oriel.Info;
import dev.oriel.RmaException;
import dev.oriel.Window;
import dev.oriel.global.support.Lockstep;
import dev.oriel.global.support.Publication;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A bounded queue, first in and first out, that lies at one rank. Any thread of any rank or client
 * may add and take, and the owner makes no call for that.
 *
 * {@snippet :
 * try (var jobs = GlobalQueue.create(world, Codec.STRING, 1000, 200)) {
 *   jobs.put("from rank " + world.rank());
 *   IO.println(jobs.take());
 * }
 * }
 *
 * <p>Its calls are linearizable, and take one round trip. A batch keeps its order; one of more than
 * a few hundred items, or of more than 30 KB, may have others' items in between. A process that
 * dies in a call has added or taken each item whole or not at all, and holds nobody up. An item
 * that it had taken is gone with it, and so may be one that a thread takes while another closes the
 * queue. Once the owner has failed, calls throw {@link ErrorClass#PROC_FAILED}. If the codec cannot
 * decode an item, {@link UndecodedItemsException} holds all that the call has taken.
 *
 * <p>A call that waits sleeps until the owner tells it of a change. Those that wait are not served
 * in order. An interrupt ends the wait with {@link ErrorClass#INTERRUPTED}, and {@link #close} with
 * {@link ErrorClass#WIN}.
 *
 * @param <T> the type of the items, which are never null
 */
public final class GlobalQueue<T> implements AutoCloseable {
  private static final String KIND = "queue";
  private static final int MAX_ITEM_BYTES = 60_000;
  private static final Duration FOREVER = ChronoUnit.FOREVER.getDuration();

  private final QueueRing ring;
  private final Codec<T> codec;

  private GlobalQueue(QueueRing ring, Codec<T> codec) {
    this.ring = ring;
    this.codec = codec;
  }

  /** As the other form, at rank 0. */
  public static <T> GlobalQueue<T> create(
      Communicator ranks, Codec<T> codec, int capacity, int itemBytes) {
    return create(ranks, codec, capacity, itemBytes, 0);
  }

  /**
   * Makes an empty queue for {@code capacity} items, in the memory of rank {@code owner}.
   * Collective.
   *
   * @param itemBytes the most bytes that an item may have: up to 60,000. Taking any item moves so
   *     many. For larger things, queue the key of an entry in a {@link GlobalMap}
   */
  public static <T> GlobalQueue<T> create(
      Communicator ranks, Codec<T> codec, int capacity, int itemBytes, int owner) {
    var lockstep = new Lockstep(ranks, "GlobalQueue.create");
    lockstep.requireSame(
        "codec, sizes and owner",
        lockstep.each(() -> List.of(Codecs.nameOf(codec), capacity, itemBytes, owner).toString()));
    if (capacity < 1 || itemBytes < 0 || itemBytes > MAX_ITEM_BYTES) {
      throw new RmaException(
          ErrorClass.SIZE,
          "a queue holds at least 1 item, of 0 to %d bytes, not %d of %d bytes"
              .formatted(MAX_ITEM_BYTES, capacity, itemBytes));
    } else if (owner < 0 || owner >= ranks.size()) {
      throw new RmaException(
          ErrorClass.RANK, "the owner %d is not among %d ranks".formatted(owner, ranks.size()));
    }
    boolean owns = ranks.rank() == owner;
    Window window = ranks.allocateWindow(owns ? QueueRing.byteSize(capacity, itemBytes) : 0);
    var ring = new QueueRing(window, owner, capacity, itemBytes);
    try {
      window.setName("GlobalQueue");
      if (owns) {
        ring.layOut(window.memory());
      }
      window.sync();
      ranks.barrier();
    } catch (RmaException e) {
      window.close();
      throw e;
    }
    return new GlobalQueue<>(ring, codec);
  }

  /** Opens a queue that a job has {@linkplain #publish published}. */
  public static <T> GlobalQueue<T> open(Client client, String name, Codec<T> codec) {
    return Publication.open(
        client,
        name,
        KIND,
        (window, facts) -> {
          Publication.checkCodec(Codecs.nameOf(codec), facts[3], "items");
          int owner = Integer.parseInt(facts[0]);
          return new GlobalQueue<>(
              new QueueRing(window, owner, Integer.parseInt(facts[1]), Integer.parseInt(facts[2])),
              codec);
        });
  }

  /** Adds an item, unless the queue is full, and returns whether it did. */
  public boolean offer(T item) {
    return offer(item, Duration.ZERO);
  }

  /** Adds an item, unless the queue stays full for so long, and returns whether it did. */
  public boolean offer(T item, Duration timeout) {
    return ring.push(List.of(encode(item)), timeout).items() == 1;
  }

  /** Adds an item, and waits for room. */
  public void put(T item) {
    var _ = offer(item, FOREVER);
  }

  /** Adds items in their order until the queue is full, and returns how many. */
  public int offerAll(List<? extends T> items) {
    return push(items, false);
  }

  /**
   * Adds items in their order, and waits for room. If an interrupt ends it after some, the
   * exception says how many, and {@linkplain RmaException#isInDoubt is in doubt}.
   */
  public void putAll(List<? extends T> items) {
    var _ = push(items, true);
  }

  /** Takes the oldest item, or returns null if there is none. */
  public @Nullable T poll() {
    return poll(Duration.ZERO);
  }

  /** Takes the oldest item, or returns null if there is none for so long. */
  public @Nullable T poll(Duration timeout) {
    List<T> items = drain(1, timeout);
    return items.isEmpty() ? null : items.getFirst();
  }

  /** Takes the oldest item, and waits for one. */
  public T take() {
    return drain(1, FOREVER).getFirst();
  }

  /** Takes the oldest items, up to so many. */
  public List<T> drain(int most) {
    return drain(most, Duration.ZERO);
  }

  /** As the other form, but waits so long for the first item. */
  public List<T> drain(int most, Duration timeout) {
    if (most < 0) {
      throw new RmaException(ErrorClass.COUNT, "the count " + most + " is negative");
    }
    var taken = new ArrayList<byte[]>();
    boolean empty = ring.pop(most, timeout, taken).atLimit();
    try {
      while (!empty && taken.size() < most) {
        empty = ring.pop(most - taken.size(), Duration.ZERO, taken).atLimit();
      }
    } catch (RmaException _) {
      // The items that have left the queue must reach the caller. Its next call meets the failure.
    }
    var items = new ArrayList<T>(taken.size());
    var undecoded = new ArrayList<byte[]>(0);
    RuntimeException failure = null;
    for (byte[] bytes : taken) {
      try {
        items.add(codec.decode(bytes, 0, bytes.length));
      } catch (RuntimeException e) {
        undecoded.add(bytes);
        failure = failure != null ? failure : e;
      }
    }
    if (failure != null) {
      throw new UndecodedItemsException(items, undecoded, failure);
    }
    return items;
  }

  /** Returns the number of items. */
  public int size() {
    return ring.size();
  }

  /** Returns the most items that it holds. */
  public int capacity() {
    return ring.capacity();
  }

  /** Lets clients {@link #open} it by a name, until it is closed. Collective. */
  public void publish(String name) {
    if (!(ring.window() instanceof Window window)) {
      throw new RmaException(
          ErrorClass.RMA_FLAVOR, "publish is for a queue's ranks, not its clients");
    }
    Info facts =
        Publication.describe(
            KIND, ring.owner(), ring.capacity(), ring.itemBytes(), Codecs.nameOf(codec));
    window.publish(name, facts);
  }

  /**
   * Ends this process's use of the queue. It waits for no other rank, and the items stay in reach
   * until all ranks have closed.
   */
  @Override
  public void close() {
    ring.window().close();
  }

  private byte[] encode(T item) {
    byte[] bytes = Codecs.encode(codec, item, "item");
    if (bytes.length > ring.itemBytes()) {
      throw new RmaException(
          ErrorClass.SIZE,
          "the item has %d bytes, and this queue's have %d at most"
              .formatted(bytes.length, ring.itemBytes()));
    }
    return bytes;
  }

  private int push(List<? extends T> items, boolean waits) {
    List<byte[]> all = given(items, "list of items").stream().map(this::encode).toList();
    int added = 0;
    try {
      QueueRing.Moved moved;
      do {
        // No more than the capacity can go at once, and a short queue needs many transactions.
        var next = all.subList(added, added + Math.min(all.size() - added, ring.capacity()));
        moved = ring.push(next, waits ? FOREVER : Duration.ZERO);
        added += moved.items();
      } while (added < all.size() && (waits || !moved.atLimit()));
    } catch (RmaException e) {
      if (added == 0) {
        throw e;
      }
      String message =
          "%s; %d of %d items had been added".formatted(e.getMessage(), added, all.size());
      throw new RmaException(e.errorClass(), message, e, true);
    }
    return added;
  }
}
