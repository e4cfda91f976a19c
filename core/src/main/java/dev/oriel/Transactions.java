package dev.oriel;

import java.time.Duration;

/**
 * The calls that carry out several steps on one part as a whole, in one round trip. They are not
 * part of MPI (Y1 to Y5).
 *
 * <p>A {@link Transaction} is atomic against all others on that part, and is applied whole or not
 * at all, even if its origin dies. So it needs no epoch, takes no lock and never poisons, and any
 * number of threads may share one origin. Others' locks do not keep it out: against any other
 * operation it conflicts as a put would (A5). It finishes in spite of an interrupt, and keeps the
 * interrupt status. A dynamic window takes none.
 *
 * {@snippet :
 * Transaction rename = window.newTransaction().expect(VERSION, 7).put(NAME, name).add(VERSION, 1);
 * boolean renamed = window.transact(owner, rename).isComplete();
 * }
 *
 * <p>Only Oriel implements this interface, so later releases may add methods.
 */
public interface Transactions {
  /** Returns a transaction without steps. It can go to any part of any window, and many times. */
  Transaction newTransaction();

  /**
   * Sends a transaction at once, and leaves the wait to its outcome. The transaction may be changed
   * on return. Those that are under way together take effect in any order.
   */
  Transaction.Outcome submit(int rank, Transaction transaction);

  /** Carries out a transaction, and waits for its outcome. */
  Transaction.Outcome transact(int rank, Transaction transaction);

  /**
   * As the other form, but if a test before the first block fails while nothing has been updated,
   * it sleeps until another transaction has updated the part, and then tries again. When the time
   * runs out it returns the last outcome. An interrupt ends the sleep with {@link
   * ErrorClass#INTERRUPTED}, and nothing has been updated then.
   */
  Transaction.Outcome transact(int rank, Transaction transaction, Duration timeout);
}
