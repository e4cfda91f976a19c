package dev.oriel.global.map;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.Transaction;
import dev.oriel.WindowAccess;

/** The window that holds a map until it grows, and its layout. */
record MapTable(WindowAccess window, MapLayout layout, long capacity) {
  /** Starts a transaction anew. Its blocks run only on a part that is open. */
  static Transaction begin(Transaction transaction) {
    return transaction.clear().expect(MapLayout.OPEN, 1);
  }

  Transaction begin() {
    return begin(window.newTransaction());
  }

  /** Throws WIN if the part is not open, as its window will once that has been freed. */
  static Transaction.Outcome checkOpen(Transaction.Outcome outcome) {
    if (!outcome.isComplete()) {
      throw new RmaException(
          ErrorClass.WIN, "the map has moved, and this process could not follow");
    }
    return outcome;
  }

  /** Returns the outcome at its first block. */
  Transaction.Outcome transact(int owner, Transaction transaction) {
    Transaction.Outcome outcome = checkOpen(window.transact(owner, transaction));
    outcome.nextBlock();
    return outcome;
  }
}
