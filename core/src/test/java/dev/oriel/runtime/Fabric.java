package dev.oriel.runtime;

/** How the ranks of a simulated job reach each other. */
public enum Fabric {
  LINKS,
  SHARED_MEMORY,

  /** The seed deals the ranks out to two hosts. Some share nothing, and some mappings fail. */
  MIXED
}
