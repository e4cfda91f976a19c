package dev.oriel.global.array;

import dev.oriel.WindowAccess;

/** A rank's or a client's way to an array's elements. */
public sealed interface ArrayAccess permits ArrayStore, PublishedArray {
  /** Returns the window, in an epoch that covers all parts until it is closed. */
  WindowAccess window();

  Grid grid();

  ArrayType type();
}
