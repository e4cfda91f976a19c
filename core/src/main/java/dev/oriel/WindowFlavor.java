package dev.oriel;

/** How a window was made. */
public enum WindowFlavor {
  /** Over the caller's memory, by {@link Communicator#createWindow}. */
  CREATE,
  /** Over Oriel's memory, by {@link Communicator#allocateWindow}. */
  ALLOCATE,
  /** Over one run of shared memory, by {@link Communicator#allocateSharedWindow}. */
  SHARED,
  /** With no memory at first, by {@link Communicator#createDynamicWindow}. */
  DYNAMIC
}
