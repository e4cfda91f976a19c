package dev.oriel;

/** How loads and stores relate to remote operations on a window. */
public enum MemoryModel {
  /** Both use one copy of the memory (U2). Every Oriel window has this model. */
  UNIFIED,
  /** They use a private and a public copy (U1). Defined by MPI, and never reported. */
  SEPARATE
}
