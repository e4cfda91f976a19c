package dev.oriel.origin;

/** What all windows together have outstanding on the link to one rank. */
final class Route {
  /** Asked for and not yet answered. */
  int fetchBytes;

  /** Sent ahead of a grant. */
  int parkedBytes;
}
