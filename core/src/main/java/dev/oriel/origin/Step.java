package dev.oriel.origin;

/** Something that waits its turn in a {@link Pipeline}. */
interface Step {
  /** Sends as much as flow control allows, and returns whether that was all. */
  boolean emit();
}
