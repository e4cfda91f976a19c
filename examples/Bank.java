// Moves money between accounts, one on each rank, and survives a rank that dies with locks held.
// Oriel poisons the parts that such a rank had locked. Whoever meets the poison finishes the
// half-done transfer from the ledgers, and business goes on.
//
//   ./oriel run -n 4 examples/Bank.java
//   ./oriel run -n 4 --keep-going examples/Bank.java kill

import dev.oriel.*;

static final long OPENING_BALANCE = 10_000;
static final int TRANSFERS = 200;
static final int KILLED_STATUS = 9;

void main(String[] args) throws InterruptedException {
  boolean kill = List.of(args).equals(List.of("kill"));
  try (Cluster cluster = Cluster.join()) {
    Communicator world = cluster.world();
    if ((args.length > 0 && !kill) || (kill && world.size() < 3)) {
      throw new IllegalArgumentException(
          "the only argument is 'kill', which needs 3 ranks or more");
    }
    try (Window books = world.allocateWindow((1 + 2L * world.size()) * Long.BYTES, Long.BYTES)) {
      var teller = new Teller(world, books);
      teller.openAccount();
      teller.awaitSurvivors();
      for (int i = 0; i < TRANSFERS; i++) {
        if (kill && world.rank() == world.size() - 1 && i == TRANSFERS / 2) {
          // Dies between the debit and the credit, with both locks held.
          teller.transfer(0, 1, 75, () -> Runtime.getRuntime().halt(KILLED_STATUS));
        }
        teller.withRecovery(teller::transferAtRandom);
      }
      teller.awaitSurvivors();
      teller.withRecovery(teller::audit);
      teller.awaitSurvivors(); // A rank that has left is no longer live, and would miss the audit.
    }
  }
}

record Teller(Communicator world, Window books) {
  // A part, in longs: the balance, then a ledger of the sums paid to and received from each rank.
  static final int BALANCE = 0;

  static int paidTo(int rank) {
    return 1 + 2 * rank;
  }

  static int receivedFrom(int rank) {
    return 2 + 2 * rank;
  }

  void openAccount() {
    try (Epoch _ = books.lock(LockType.EXCLUSIVE, world.rank())) {
      books.putLong(world.rank(), BALANCE, OPENING_BALANCE);
    }
  }

  void transferAtRandom() {
    int[] alive = world.liveRanks();
    var random = ThreadLocalRandom.current();
    int from = alive[random.nextInt(alive.length)];
    int to = alive[random.nextInt(alive.length)];
    transfer(from, to, random.nextLong(1, 100), () -> {});
  }

  void transfer(int from, int to, long amount, Runnable halfway) {
    try (Epoch _ = Epoch.inRankOrder(rank -> books.lock(LockType.EXCLUSIVE, rank), from, to)) {
      books.flushAll(); // A lazy lock reports poison here, before anything is written.
      if (books.getLong(from, BALANCE) < amount) {
        return;
      }
      // This one write commits the transfer: recover() can work out the other three from it.
      books.accumulateLong(from, paidTo(to), amount, Op.SUM);
      books.accumulateLong(from, BALANCE, -amount, Op.SUM);
      books.flush(from);
      halfway.run();
      books.accumulateLong(to, receivedFrom(from), amount, Op.SUM);
      books.accumulateLong(to, BALANCE, amount, Op.SUM);
    }
  }

  /** Runs an action until no dead rank gets in its way. */
  void withRecovery(Runnable action) throws InterruptedException {
    boolean poisoned = false;
    for (int attempt = 1; ; attempt++) {
      try {
        if (poisoned) {
          recover();
        }
        action.run();
        return;
      } catch (RmaException e) {
        poisoned = e.errorClass() == ErrorClass.LOCK_POISONED;
        if ((!poisoned && e.errorClass() != ErrorClass.PROC_FAILED) || attempt == 100) {
          throw e;
        }
        // In shared memory, a dying rank keeps its locks until its process is gone.
        Thread.sleep(attempt);
      }
    }
  }

  /** Does no harm to sound books, since several ranks may meet the poison and recover in turn. */
  void recover() {
    int[] alive = world.liveRanks();
    try (Epoch _ = Epoch.inRankOrder(books::lockForRecovery, alive)) {
      for (int to : alive) {
        long balance = OPENING_BALANCE;
        for (int from = 0; from < world.size(); from++) {
          long received = books.getLong(to, receivedFrom(from));
          long paid = has(alive, from) ? books.getLong(from, paidTo(to)) : received;
          if (paid != received) {
            books.putLong(to, receivedFrom(from), paid);
            IO.println(
                "finished a transfer of %d from %d to %d".formatted(paid - received, from, to));
          }
          balance += paid - books.getLong(to, paidTo(from));
        }
        books.putLong(to, BALANCE, balance);
        books.markRepaired(to);
      }
    }
  }

  /** The survivors must hold what they began with, less what they paid to the dead on balance. */
  void audit() {
    int[] alive = world.liveRanks();
    long held = 0;
    long expected = OPENING_BALANCE * alive.length;
    try (Epoch _ = Epoch.inRankOrder(rank -> books.lock(LockType.SHARED, rank), alive)) {
      for (int rank : alive) {
        held += books.getLong(rank, BALANCE);
        for (int other = 0; other < world.size(); other++) {
          if (!has(alive, other)) {
            expected +=
                books.getLong(rank, receivedFrom(other)) - books.getLong(rank, paidTo(other));
          }
        }
      }
    }
    if (held != expected) {
      throw new IllegalStateException("the accounts hold " + held + ", not " + expected);
    }
    if (world.rank() == alive[0]) {
      IO.println(
          "ok: %d of %d accounts are left, and hold the %d that they should"
              .formatted(alive.length, world.size(), held));
    }
  }

  /** A barrier of messages, because a collective throws once any rank has died. */
  void awaitSurvivors() {
    MemorySegment nothing = MemorySegment.ofArray(new byte[0]);
    forEachSurvivor(rank -> world.send(rank, 0, nothing));
    forEachSurvivor(rank -> world.receive(rank, 0, nothing));
  }

  void forEachSurvivor(IntConsumer action) {
    for (int rank : world.liveRanks()) {
      try {
        action.accept(rank);
      } catch (RmaException e) {
        if (e.errorClass() != ErrorClass.PROC_FAILED) {
          throw e;
        }
      }
    }
  }

  static boolean has(int[] ranks, int rank) {
    return Arrays.binarySearch(ranks, rank) >= 0;
  }
}
