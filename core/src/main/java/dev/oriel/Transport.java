package dev.oriel;

/** A way to reach another rank. */
public enum Transport {
  /** The fastest way that works, chosen for each peer. */
  AUTO,
  /** TCP sockets, even between ranks of one host. */
  TCP
}
