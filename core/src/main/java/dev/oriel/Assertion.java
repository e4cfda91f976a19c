package dev.oriel;

/** A promise to a synchronisation call, which may ignore it. A false promise is a bug (X7). */
public enum Assertion {
  /** For fence and post: the caller has not changed its own part since it last synchronised. */
  NO_STORE,
  /** For fence and post: no put or accumulate will change the caller's part in this epoch. */
  NO_PUT,
  /** For fence, on all ranks or none: there is no operation to complete. */
  NO_PRECEDE,
  /** For fence, on all ranks or none: no operation will follow, so no epoch opens. */
  NO_SUCCEED,
  /**
   * For post and start, on both sides or neither: the post is done before the start is called. For
   * lock and lockAll: nobody holds or will ask for a conflicting lock meanwhile.
   */
  NO_CHECK
}
