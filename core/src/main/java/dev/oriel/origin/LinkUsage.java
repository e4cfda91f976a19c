package dev.oriel.origin;

import java.util.ArrayDeque;

/** What all windows together have outstanding on the link to one rank. */
final class LinkUsage {
  /** Asked for and not yet answered. */
  int fetchBytes;

  /** Sent ahead of a grant. */
  int parkedBytes;

  /** Direct transfers that have not finished, oldest first. */
  final ArrayDeque<DirectPath.Flight> flights = new ArrayDeque<>(0);

  final ArrayDeque<DirectPath.Flight> spareFlights = new ArrayDeque<>(0);
}
