package dev.oriel.plan;

import dev.oriel.Datatype;
import dev.oriel.ErrorClass;
import dev.oriel.Op;
import dev.oriel.Operator;
import dev.oriel.RmaException;
import dev.oriel.UserOp;
import dev.oriel.collective.Collective;
import dev.oriel.layout.Copies;
import dev.oriel.layout.Element;
import dev.oriel.layout.Layout;
import dev.oriel.layout.Packing;
import dev.oriel.layout.TypeMap;
import dev.oriel.memory.Reduction;
import dev.oriel.support.Checks;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** A reduction's type and operator, which it has checked, and applies to packed items. */
public final class Combiner {
  static final Combiner NONE = new Combiner(Datatype.BYTE, Op.BOR);

  final TypeMap map;
  private final Datatype type;
  private final Operator operator;

  /** Null for an operator of the program's own. */
  private final @Nullable Op op;

  private final Element element;

  private Combiner(@Nullable Datatype type, @Nullable Operator operator) {
    this.operator = Checks.given(operator, ErrorClass.OP, "op");
    op = operator instanceof Op predefined ? predefined : null;
    if (op == Op.REPLACE || op == Op.NO_OP) {
      throw new RmaException(ErrorClass.OP, op + " is not a reduction");
    }
    this.type = Checks.given(type, ErrorClass.TYPE, "type");
    map = Checks.writtenType(type, "type");
    element = op == null ? Element.BYTE : Checks.predefined(map);
    if (op != null) {
      Checks.opSuits(op, element);
    } else if (map.layout().low() < 0 || map.layout().high() > map.extent()) {
      throw new RmaException(
          ErrorClass.TYPE,
          "the type lists bytes %d up to %d, which a reduction needs within its extent of %d"
              .formatted(map.layout().low(), map.layout().high(), map.extent()));
    }
  }

  /** Reduces two of the program's buffers, by way of scratch as a collective call would. */
  public static void reduceLocal(Object left, Object right, Datatype type, Operator operator) {
    var combiner = new Combiner(type, operator);
    MemorySegment from = Checks.bufferOrArray(left, "left buffer", false);
    MemorySegment into = Checks.bufferOrArray(right, "right buffer", true);
    Layout all = Checks.filling(from, combiner.map);
    Checks.buffer(into, all, "right buffer", true);
    try (var first = ScratchBuffer.of(all.size());
        var second = ScratchBuffer.of(all.size())) {
      Packing.pack(from, 0, all, 0, first.memory(), 0, all.size());
      Packing.pack(into, 0, all, 0, second.memory(), 0, all.size());
      combiner.apply(second.memory(), 0, first.memory(), 0, all.size(), true);
      Packing.unpack(second.memory(), 0, into, 0, all, 0, all.size());
    }
  }

  /** Returns a combiner for these two, which is this one if it can be. */
  @SuppressWarnings("ReferenceEquality")
  Combiner with(@Nullable Datatype newType, @Nullable Operator newOperator) {
    return newType == type && newOperator == operator ? this : new Combiner(newType, newOperator);
  }

  /** Returns whether it runs the program's code. */
  boolean isOwn() {
    return op == null;
  }

  long itemBytes() {
    return map.layout().size();
  }

  long signature(Collective kind, int root) {
    return op == null ? kind.signatureOfOwn(root) : kind.signature(root, element, op);
  }

  /** Returns a hash of what the signature does not say of the type. */
  long digest() {
    return op == null ? itemBytes() * 0x9E3779B97F4A7C15L : 0;
  }

  /** Combines some items into others. If those do not {@code prepend}, they may be destroyed. */
  void apply(
      MemorySegment to, long into, MemorySegment from, long at, long length, boolean prepend) {
    if (op != null) {
      Reduction.combine(element, op, to, into, from, at, length);
    } else if (length > 0 && prepend) {
      applyOwn(from.asSlice(at, length), to.asSlice(into, length));
    } else if (length > 0) {
      applyOwn(to.asSlice(into, length), from.asSlice(at, length));
      Copies.copy(from, at, to, into, length);
    }
  }

  void unify(MemorySegment memory, long at, long length) {
    Reduction.unifyNaNs(element, memory, at, length);
  }

  private void applyOwn(MemorySegment left, MemorySegment right) {
    if (itemBytes() == map.extent() && map.layout().isContiguous()) {
      callOperator(left, right);
      return;
    }
    long items = left.byteSize() / itemBytes();
    Layout all = map.layout().repeat(items, map.extent());
    try (var first = ScratchBuffer.of(items * map.extent());
        var second = ScratchBuffer.of(items * map.extent())) {
      MemorySegment outcome = spread(right, second, all, items);
      callOperator(spread(left, first, all, items), outcome);
      Packing.pack(outcome, 0, all, 0, right, 0, all.size());
    }
  }

  private MemorySegment spread(MemorySegment packed, ScratchBuffer room, Layout all, long items) {
    MemorySegment spread = room.memory().asSlice(0, items * map.extent()).fill((byte) 0);
    Packing.unpack(packed, 0, spread, 0, all, 0, all.size());
    return spread;
  }

  private void callOperator(MemorySegment left, MemorySegment right) {
    try {
      ((UserOp) operator).combine(left, right, type);
    } catch (RuntimeException e) {
      throw new RmaException(ErrorClass.OTHER, "the operator threw " + e, e);
    }
  }
}
