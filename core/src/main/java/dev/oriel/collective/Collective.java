package dev.oriel.collective;

import dev.oriel.Op;
import dev.oriel.layout.Element;

/**
 * The kinds of collective call. A call's <em>tag</em> holds all that its ranks must agree on, but
 * for the sizes, which the messages show. From its lowest bit: the sequence number (31 bits), root
 * (16), element (5), op (4), kind (7), and a set bit.
 */
@SuppressWarnings("EnumOrdinal") // WireFormatTest pins the codes.
public enum Collective {
  BARRIER("barrier"),
  BROADCAST("broadcast(root %1$d)"),
  GATHER("gather(root %1$d)"),
  SCATTER("scatter(root %1$d)"),
  ALL_GATHER("allGather"),
  REDUCE("reduce(root %1$d, %2$s, %3$s)"),
  ALL_REDUCE("allReduce(%2$s, %3$s)"),
  DUP("dup"),
  SPLIT("split"),
  SPLIT_BY_HOST("splitByHost"),
  CREATE("create"),
  MAKE_WINDOW("a call that makes a window"),
  FENCE("fence"),
  SET_INFO("setInfo");

  static final int SEQUENCE_MASK = Integer.MAX_VALUE;

  private final String pattern;

  Collective(String pattern) {
    this.pattern = pattern;
  }

  /** Returns a call's tag without its sequence number. */
  public long signature(int root) {
    return Long.MIN_VALUE | (long) ordinal() << 56 | (long) root << 31;
  }

  /** As the other form, for a reduction. */
  public long signature(int root, Element element, Op op) {
    return signature(root) | (long) op.ordinal() << 52 | (long) element.ordinal() << 47;
  }

  /** Names the call that has a tag. */
  public static String describe(long tag) {
    int kind = (int) (tag >> 56) & 0x7F;
    int op = (int) (tag >> 52) & 0xF;
    int element = (int) (tag >> 47) & 0x1F;
    if (kind >= values().length || op >= Op.values().length || element >= Element.values().length) {
      return "an unknown call";
    }
    return values()[kind].pattern.formatted(
        tag >> 31 & 0xFFFF, Element.values()[element], Op.values()[op]);
  }
}
