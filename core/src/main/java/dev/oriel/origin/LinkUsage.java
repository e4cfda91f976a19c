package dev.oriel.origin;

import java.util.ArrayDeque;

/** What all windows together have outstanding on the link to one rank. */
final class LinkUsage {
  /** Asked for and not yet answered. */
  int fetchBytes;

  /** Sent ahead of a grant. */
  int parkedBytes;

  /** Whose each direct operation is that the link has yet to report, oldest first. */
  final ArrayDeque<DirectPipeline> flights = new ArrayDeque<>(0);
}
