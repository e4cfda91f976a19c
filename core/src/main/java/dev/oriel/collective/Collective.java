package dev.oriel.collective;

import dev.oriel.Op;
import dev.oriel.layout.Element;

/**
 * The kinds of collective call. A call's <em>tag</em> and its <em>size</em> hold all that its ranks
 * must agree on. From its lowest bit, the tag has the sequence number (31 bits), root (16), element
 * (5), op (4), kind (7), and a set bit. The size has the bytes (40 bits), and a hash of how they
 * are divided.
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
  SET_INFO("setInfo"),
  GATHER_SHARES("gather(root %1$d, shares)"),
  SCATTER_SHARES("scatter(root %1$d, shares)"),
  ALL_GATHER_SHARES("allGather(shares)"),
  ALL_TO_ALL("allToAll"),
  ALL_TO_ALL_SHARES("allToAll(shares)"),
  REDUCE_SCATTER("reduceScatter(%2$s, %3$s)"),
  REDUCE_SCATTER_SHARES("reduceScatter(shares, %2$s, %3$s)"),
  SCAN("scan(%2$s, %3$s)"),
  EXCLUSIVE_SCAN("exclusiveScan(%2$s, %3$s)"),
  CREATE_AMONG("create(group, tag)"),
  PUBLISH("publish");

  static final int SEQUENCE_MASK = Integer.MAX_VALUE;

  private static final int OWN_OPERATOR = 0xF;
  private static final long BYTES_MASK = (1L << 40) - 1;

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

  /** As the other forms, for a reduction with an operator of the program's own. */
  public long signatureOfOwn(int root) {
    return signature(root) | (long) OWN_OPERATOR << 52;
  }

  /** Returns the name of the public method that makes such a call. */
  public String method() {
    return pattern.split("\\(", -1)[0];
  }

  /** Returns a call's size, which keeps the high bits of the hash. */
  public static long size(long bytes, long hash) {
    return (bytes & BYTES_MASK) | (hash & ~BYTES_MASK);
  }

  static long bytes(long size) {
    return size & BYTES_MASK;
  }

  /** Returns whether a step is of a call that all ranks make, and so has a sequence number. */
  static boolean isInSequence(long tag) {
    return (tag & ~(long) SEQUENCE_MASK) != CREATE_AMONG.signature(0);
  }

  /** Names the call that has a tag. */
  public static String describe(long tag) {
    int kind = (int) (tag >> 56) & 0x7F;
    int op = (int) (tag >> 52) & 0xF;
    int element = (int) (tag >> 47) & 0x1F;
    long root = tag >> 31 & 0xFFFF;
    if (kind < values().length && op == OWN_OPERATOR) {
      return values()[kind].pattern.formatted(root, "a type", "its own operator");
    }
    return kind < values().length && op < Op.values().length && element < Element.values().length
        ? values()[kind].pattern.formatted(root, Element.values()[element], Op.values()[op])
        : "an unknown call";
  }
}
