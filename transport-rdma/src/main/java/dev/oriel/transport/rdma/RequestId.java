package dev.oriel.transport.rdma;

/**
 * The id of a work request, which is all that a failed completion is sure to tell. It holds the
 * link's serial number, whether the request is a receive, and its slot or the end of its number.
 */
final class RequestId {
  /** In place of a serial number: the shared receive queue. */
  static final int SHARED = -1;

  private static final long RECEIVE = 1L << 31;
  private static final long REST = RECEIVE - 1;

  private RequestId() {}

  static long ofSend(int serial, long number) {
    return (long) serial << Integer.SIZE | (number & REST);
  }

  static long ofReceive(int serial, int slot) {
    return (long) serial << Integer.SIZE | RECEIVE | slot;
  }

  static int serial(long id) {
    return (int) (id >>> Integer.SIZE);
  }

  static boolean isReceive(long id) {
    return (id & RECEIVE) != 0;
  }

  static int slot(long id) {
    return (int) (id & REST);
  }

  /** Returns the whole number of a request, given that of the last one to be posted. */
  static long number(long id, long last) {
    return last - ((last - id) & REST);
  }
}
