package dev.oriel.access;

import dev.oriel.Transaction;
import dev.oriel.Transactions;
import dev.oriel.progress.Engine;
import dev.oriel.rma.TransactionCalls;
import dev.oriel.transaction.Results;
import dev.oriel.window.WindowOrigin;
import java.time.Duration;
import java.util.function.Supplier;

/** The entry points of transactions, in the manner of {@link LockCalls}. */
public abstract class TransactionEntries extends LockCalls implements Transactions {
  private final TransactionCalls calls;

  TransactionEntries(Engine engine, WindowOrigin origin, TransactionCalls calls) {
    super(engine, origin);
    this.calls = calls;
  }

  @Override
  public final Transaction newTransaction() {
    return call("newTransaction", calls::newTransaction);
  }

  @Override
  public final Transaction.Outcome submit(int rank, Transaction transaction) {
    return start("submit", rank, transaction);
  }

  @Override
  public final Transaction.Outcome transact(int rank, Transaction transaction) {
    return start("transact", rank, transaction).await();
  }

  @Override
  public final Transaction.Outcome transact(int rank, Transaction transaction, Duration timeout) {
    long[] results = call("transact", () -> calls.transact(rank, transaction, timeout));
    return new Results(() -> results);
  }

  private Results start(String call, int rank, Transaction transaction) {
    Supplier<long[]> results = call(call, () -> calls.submit(rank, transaction));
    return new Results(
        () -> {
          try {
            return results.get();
          } catch (RuntimeException e) {
            throw failure(call, e);
          }
        });
  }
}
