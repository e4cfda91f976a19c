package dev.oriel.it.property;

import dev.oriel.Datatype;
import dev.oriel.Op;
import dev.oriel.Request;
import dev.oriel.Window;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;

/** One operation: its effect on the model, and the call that must have the same effect. */
final class Operation {
  enum Kind {
    PUT,
    GET,
    ACCUMULATE,
    GET_ACCUMULATE,
    COMPARE_AND_SWAP;

    boolean isAtomic() {
      return this != PUT && this != GET;
    }
  }

  /** Which of a call's overloads is used. */
  private enum Form {
    SCALAR,
    PLAIN,
    TYPED
  }

  private final Kind kind;
  private final Op op;
  private final Place place;
  private final Element element;
  private final Form form;
  private final boolean request;
  private final Buffer source;
  private final Buffer result;
  private final byte[] compared;

  /** Draws the arguments, and applies the operation to the model. The op of a get is NO_OP. */
  Operation(
      Dice dice, Kind kind, Op op, Place place, boolean allowsRequest, boolean prefersScalar) {
    this.kind = kind;
    this.op = op;
    this.place = place;
    element = place.zone().element();
    byte[] old = place.read();
    int count = old.length / element.size;
    boolean swaps = kind == Kind.COMPARE_AND_SWAP;
    boolean plain = place.shape().plain && (kind.isAtomic() || element.size == element.extent);
    if (plain && prefersScalar && count == 1 && Element.SCALARS.contains(element)) {
      form = Form.SCALAR;
    } else {
      form = plain && (swaps || !dice.oneIn(4)) ? Form.PLAIN : Form.TYPED;
    }
    request = allowsRequest && !swaps && form != Form.SCALAR && dice.oneIn(3);

    boolean shorter = kind == Kind.PUT && form == Form.TYPED && dice.oneIn(8);
    byte[] values = element.values(dice, shorter ? dice.between(0, count) : count);
    source = op == Op.NO_OP ? null : new Buffer(dice, values);
    result = kind == Kind.PUT || kind == Kind.ACCUMULATE ? null : new Buffer(dice, old);
    compared = swaps && dice.oneIn(3) ? element.values(dice, 1) : old;
    if (Arrays.equals(compared, old)) {
      place.write(element.combine(op, old, values));
    }
  }

  void issue(Rank rank) {
    if (form == Form.SCALAR) {
      issueScalar(rank.window, place.target(), place.displacement(rank));
      return;
    }
    MemorySegment from = source == null ? null : source.storage.copyOf(source.full, rank.confined);
    MemorySegment into = result == null ? null : result.storage.copyOf(result.blank, rank.confined);
    Request pending = null;
    if (request) {
      pending = request(rank.window, place.target(), place.displacement(rank), from, into);
    } else if (form == Form.PLAIN) {
      issuePlain(rank.window, place.target(), place.displacement(rank), from, into);
    } else {
      issueTyped(rank.window, place.target(), place.displacement(rank), from, into);
    }
    rank.issued(
        place.target(),
        pending,
        () -> {
          if (from != null) {
            Rank.expect("the source", from, source.full);
          }
          if (into != null) {
            Rank.expect("the result", into, result.full);
          }
          rank.release(from);
          rank.release(into);
        });
  }

  private void issuePlain(Window w, int target, long at, MemorySegment from, MemorySegment into) {
    switch (kind) {
      case PUT -> w.put(target, at, from);
      case GET -> w.get(target, at, into);
      case ACCUMULATE -> w.accumulate(target, at, from, element.type, op);
      case GET_ACCUMULATE -> {
        if (into.byteSize() == element.extent) {
          w.fetchAndOp(target, at, from, into, element.type, op);
        } else {
          w.getAccumulate(target, at, from, into, element.type, op);
        }
      }
      case COMPARE_AND_SWAP ->
          w.compareAndSwap(target, at, MemorySegment.ofArray(compared), from, into, element.type);
    }
  }

  private void issueTyped(Window w, int target, long at, MemorySegment from, MemorySegment into) {
    Datatype there = place.shape().type;
    switch (kind) {
      case PUT -> w.put(target, at, there, from, typeOf(source));
      case GET -> w.get(target, at, there, into, typeOf(result));
      case ACCUMULATE -> w.accumulate(target, at, there, from, typeOf(source), op);
      default -> w.getAccumulate(target, at, there, from, typeOf(source), into, typeOf(result), op);
    }
  }

  private Request request(Window w, int target, long at, MemorySegment from, MemorySegment into) {
    if (form == Form.PLAIN) {
      return switch (kind) {
        case PUT -> w.rput(target, at, from);
        case GET -> w.rget(target, at, into);
        case ACCUMULATE -> w.raccumulate(target, at, from, element.type, op);
        default -> w.rgetAccumulate(target, at, from, into, element.type, op);
      };
    }
    Datatype there = place.shape().type;
    return switch (kind) {
      case PUT -> w.rput(target, at, there, from, typeOf(source));
      case GET -> w.rget(target, at, there, into, typeOf(result));
      case ACCUMULATE -> w.raccumulate(target, at, there, from, typeOf(source), op);
      default ->
          w.rgetAccumulate(target, at, there, from, typeOf(source), into, typeOf(result), op);
    };
  }

  private void issueScalar(Window w, int target, long at) {
    ByteBuffer in = Element.view(source == null ? new byte[element.size] : source.full);
    byte[] returned = new byte[element.size];
    ByteBuffer out = Element.view(returned);
    switch (element) {
      case INT -> out.putInt(issueInt(w, target, at, in.getInt()));
      case LONG -> out.putLong(issueLong(w, target, at, in.getLong()));
      default -> out.putDouble(issueDouble(w, target, at, in.getDouble()));
    }
    if (result != null) {
      Rank.expect("the returned value", MemorySegment.ofArray(returned), result.full);
    }
  }

  private int issueInt(Window w, int target, long at, int value) {
    int fetched = 0;
    switch (kind) {
      case PUT -> w.putInt(target, at, value);
      case GET -> fetched = w.getInt(target, at);
      case ACCUMULATE -> w.accumulateInt(target, at, value, op);
      case GET_ACCUMULATE -> fetched = w.fetchAndOpInt(target, at, value, op);
      case COMPARE_AND_SWAP ->
          fetched = w.compareAndSwapInt(target, at, Element.view(compared).getInt(), value);
    }
    return fetched;
  }

  private long issueLong(Window w, int target, long at, long value) {
    long fetched = 0;
    switch (kind) {
      case PUT -> w.putLong(target, at, value);
      case GET -> fetched = w.getLong(target, at);
      case ACCUMULATE -> w.accumulateLong(target, at, value, op);
      case GET_ACCUMULATE -> fetched = w.fetchAndOp(target, at, value, op);
      case COMPARE_AND_SWAP ->
          fetched = w.compareAndSwap(target, at, Element.view(compared).getLong(), value);
    }
    return fetched;
  }

  private double issueDouble(Window w, int target, long at, double value) {
    double fetched = 0;
    switch (kind) {
      case PUT -> w.putDouble(target, at, value);
      case GET -> fetched = w.getDouble(target, at);
      case ACCUMULATE -> w.accumulateDouble(target, at, value, op);
      default -> fetched = w.fetchAndOpDouble(target, at, value, op);
    }
    return fetched;
  }

  private static Datatype typeOf(Buffer buffer) {
    return buffer == null ? null : buffer.type;
  }

  @Override
  public String toString() {
    return (request ? "request " : "")
        + (form + " " + kind).toLowerCase(Locale.ROOT)
        + (kind.isAtomic() ? " " + op : "")
        + " (%s)".formatted(place)
        + (source == null ? "" : " from " + source.text)
        + (result == null ? "" : " into " + result.text);
  }

  /** A buffer at the origin, before and after its data is in place. Its gaps hold noise. */
  private final class Buffer {
    final Storage storage;
    final Datatype type;
    final byte[] blank;
    final byte[] full;
    final String text;

    Buffer(Dice dice, byte[] packed) {
      int count = packed.length / element.size;
      Shape shape = Shape.plain(element, count);
      int size = count * element.extent;
      if (form == Form.TYPED) {
        boolean mixes = !kind.isAtomic() && dice.oneIn(4);
        shape = mixes ? Shape.mixed(dice, packed.length) : Shape.random(dice, element, count);
        shape = shape.shifted(Math.max(0, -shape.low) + (dice.oneIn(4) ? dice.between(1, 9) : 0));
        size = shape.high + dice.between(0, 3);
      }
      storage = dice.pick(List.of(Storage.values()));
      type = shape.type;
      blank = dice.bytes(size);
      full = blank.clone();
      shape.scatter(packed, full, 0);
      text = form == Form.SCALAR ? "a value" : storage + " " + shape;
    }
  }
}
