package dev.oriel.global.map;

import static dev.oriel.Transaction.HERE;
import static dev.oriel.Transaction.LINK;
import static dev.oriel.global.map.MapLayout.FORM;
import static dev.oriel.global.map.MapLayout.FREE;
import static dev.oriel.global.map.MapLayout.KEY;
import static dev.oriel.global.map.MapLayout.LOOSE;
import static dev.oriel.global.map.MapLayout.SIZE;
import static dev.oriel.global.map.MapLayout.SPILLS;
import static java.util.Objects.requireNonNull;

import dev.oriel.RmaException;
import dev.oriel.Transaction;
import dev.oriel.global.support.Longs;
import java.util.Arrays;
import java.util.function.BinaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * One call on one key. It takes effect in a single block, which first tests all that the call has
 * assumed. With entries that fit their cells, the first block does it all.
 */
public final class MapCall implements MapTask {
  public enum Kind {
    GET,
    /** Stores the operand, or removes the entry if that is null. */
    SET,
    SET_IF_EQUAL,
    SET_IF_ABSENT,
    /** Adds by a function, which only the caller can run. */
    ADD,
    /** Also has that function, but the owner can add too. */
    ADD_LONG
  }

  private enum Stage {
    /** Changes an entry that fits its cell without having seen it. Like the next, it may insert. */
    BLIND,
    LOOK,
    /** Reads a piece of the chain of the entry that it has seen. */
    READ,
    /** Replaces the entry that it has seen, if that is still there. */
    SWAP
  }

  private static final long[] NONE = {};

  private final Kind kind;
  private final byte[] key;
  private final long[] identity;
  private final long hash;
  private final int owner;
  private final byte @Nullable [] operand;
  private final boolean answers;
  private byte @Nullable [] expected;
  private @Nullable BinaryOperator<byte[]> sum;

  private @Nullable Stage stage;

  /** Of the entry that it has seen: its value's length or its spill's id, and its chain's cells. */
  private long form;

  private int chainCells;
  private long[] chain = NONE;
  private int cellsRead;
  private long lastRead;

  /** What the next block may store: a cell from its form on, or else a spill. */
  private long[] image = NONE;

  private @Nullable Spill spill;
  private byte @Nullable [] old;
  private boolean found;
  private boolean changed;
  private boolean refused;

  MapCall(
      MapLayout layout,
      Kind kind,
      byte[] key,
      long[] identity,
      byte @Nullable [] operand,
      boolean answers) {
    this.kind = kind;
    this.key = key;
    this.identity = identity;
    this.operand = operand;
    this.answers = answers;
    hash = layout.hash(identity);
    owner = layout.ownerOf(hash);
    setValue(layout, operand);
  }

  public MapCall expecting(byte[] expectedValue) {
    expected = expectedValue;
    return this;
  }

  public MapCall adding(BinaryOperator<byte[]> function) {
    sum = function;
    return this;
  }

  void refuse() {
    refused = true;
  }

  /** Returns whether it found no room. */
  public boolean wasRefused() {
    return refused;
  }

  public byte @Nullable [] old() {
    return old;
  }

  public boolean found() {
    return found;
  }

  public boolean changed() {
    return changed;
  }

  /** Returns the key of the entry that a get has found. */
  byte[] storedKey() {
    return MapLayout.isDigest(identity) ? Spill.keyIn(chain) : MapLayout.keyOf(identity);
  }

  @Override
  public int owner() {
    return owner;
  }

  @Override
  public int longs(MapLayout layout) {
    int cells = stage == Stage.READ ? cellsToRead(layout) * (layout.cellLongs() + 1) : 0;
    return 160 + 6 * layout.cellLongs() + Math.max(cells, spill == null ? 0 : spill.longsInBlock());
  }

  @Override
  public void write(MapLayout layout, Transaction steps) {
    if (stage == null) {
      stage = canGoBlind(layout) ? Stage.BLIND : Stage.LOOK;
    }
    search(layout, steps);
    switch (stage) {
      case BLIND -> writeBlind(layout, steps);
      case LOOK -> look(layout, steps);
      case READ -> writeRead(layout, steps);
      case SWAP -> writeSwap(layout, steps);
    }
    if (inserts()) {
      steps.otherwise().get(LOOSE, 1);
      if (spill != null) {
        spill.testRoom(steps, 0);
      }
      insert(layout, steps);
    }
  }

  private Transaction search(MapLayout layout, Transaction steps) {
    return steps.search(layout.bucketOf(hash), KEY, identity);
  }

  private void look(MapLayout layout, Transaction steps) {
    steps.get(HERE + FORM, 1).get(HERE + valueAt(), layout.cellLongs() - valueAt());
  }

  private void readLook(MapLayout layout, Transaction.Outcome outcome) {
    form = outcome.next();
    chainCells = 0;
    if (form >= 0) {
      byte[] bytes = new byte[(int) form];
      for (int at = 0; at < bytes.length; at += Long.BYTES) {
        Longs.write(outcome.next(), bytes, at);
      }
      old = bytes;
    } else {
      old = null;
      for (int place = valueAt(); place <= layout.count(); place++) {
        chainCells = (int) outcome.next();
      }
    }
  }

  private boolean canGoBlind(MapLayout layout) {
    return spill == null
        && switch (kind) {
          case GET, SET_IF_ABSENT, ADD -> false;
          case SET, ADD_LONG -> true;
          case SET_IF_EQUAL -> layout.fitsCell(identity, requireNonNull(expected));
        };
  }

  private boolean wouldInsert() {
    return operand != null && kind != Kind.SET_IF_EQUAL;
  }

  private boolean inserts() {
    return (stage == Stage.BLIND || stage == Stage.LOOK)
        && wouldInsert()
        && (spill == null || !spill.needsDraft());
  }

  private void writeBlind(MapLayout layout, Transaction steps) {
    if (answers) {
      look(layout, steps);
    }
    if (kind == Kind.ADD_LONG) {
      steps.expect(HERE + FORM, Long.BYTES).add(HERE + valueAt(), image[image.length - 1]);
      return;
    } else if (expected != null) {
      expectValue(steps, expected);
    } else {
      steps.expect(HERE + FORM, SPILLS, 0);
    }
    if (operand == null) {
      steps.move(LINK, FREE, 1).add(SIZE, -1);
    } else {
      steps.put(HERE + FORM, image);
    }
  }

  private int cellsToRead(MapLayout layout) {
    return Math.min(chainCells - cellsRead, 4000 / (layout.cellLongs() + 1));
  }

  private void writeRead(MapLayout layout, Transaction steps) {
    expectSeen(steps);
    long list = cellsRead == 0 ? HERE + layout.chain() : lastRead;
    for (int left = cellsToRead(layout); left > 0; left--, list = HERE) {
      steps.follow(list).get(HERE + 1, layout.dataLongs());
    }
  }

  /** All tests come before the first update. The old chain's cells can serve the new entry. */
  private void writeSwap(MapLayout layout, Transaction steps) {
    expectSeen(steps);
    steps.get(LOOSE, 1);
    int needed = spill != null ? spill.cellsToInsert() : operand != null ? 1 : 0;
    if (needed > 0 && leavesLoose(layout)) {
      // The old cell keeps the chain, which is longer than any that a block writes.
      steps.add(HERE + layout.count(), -needed).move(HERE + layout.chain(), FREE, needed);
    } else if (spill != null) {
      spill.testRoom(steps, 1 + chainCells);
    }
    if (chainCells > 0 && !leavesLoose(layout)) {
      search(layout, steps).move(HERE + layout.chain(), FREE, chainCells);
    }
    search(layout, steps).move(LINK, leavesLoose(layout) ? LOOSE : FREE, 1).add(SIZE, -1);
    if (operand != null) {
      insert(layout, steps);
    }
  }

  private boolean leavesLoose(MapLayout layout) {
    return chainCells > Spill.shortCells(layout);
  }

  private void insert(MapLayout layout, Transaction steps) {
    if (spill != null) {
      spill.insert(steps, layout.bucketOf(hash));
    } else {
      steps.move(FREE, layout.bucketOf(hash), 1).put(HERE + FORM, image);
    }
    steps.add(SIZE, 1);
  }

  private int valueAt() {
    return KEY + identity.length;
  }

  private void expectSeen(Transaction steps) {
    if (form < 0) {
      steps.expect(HERE + FORM, form);
    } else {
      expectValue(steps, requireNonNull(old));
    }
  }

  private void expectValue(Transaction steps, byte[] bytes) {
    steps.expect(HERE + FORM, bytes.length);
    for (int at = 0; at < bytes.length; at += Long.BYTES) {
      steps.expect(HERE + valueAt() + at / Long.BYTES, Longs.read(bytes, at, bytes.length));
    }
  }

  @Override
  public Progress read(MapTable table, Transaction.Outcome outcome) {
    found = outcome.next() != 0;
    if (stage == Stage.READ || stage == Stage.SWAP) {
      boolean same = found;
      for (int i = 0; same && i <= Longs.needed((int) Math.max(form, 0)); i++) {
        same = outcome.next() != 0;
      }
      return !same
          ? lookAgain(table)
          : stage == Stage.READ ? readChain(table, outcome) : endSwap(table, outcome);
    } else if (!found) {
      return readAbsent(table, outcome);
    }
    boolean seen = answers || stage == Stage.LOOK;
    if (seen) {
      readLook(table.layout(), outcome);
    }
    if (stage == Stage.BLIND && outcome.isComplete()) {
      return done();
    } else if (!seen) {
      return lookAgain(table);
    } else if (form < 0 && (answers || sum != null)) {
      chain = new long[Math.multiplyExact(chainCells, table.layout().dataLongs())];
      cellsRead = 0;
      stage = Stage.READ;
      return Progress.AGAIN;
    }
    return decide(table);
  }

  private Progress readAbsent(MapTable table, Transaction.Outcome outcome) {
    old = null;
    if (!wouldInsert()) {
      return unchanged(table);
    } else if (!inserts()) {
      return draftIfLong(table);
    }
    return outcome.isComplete() ? done() : refused(table, outcome);
  }

  private Progress readChain(MapTable table, Transaction.Outcome outcome) {
    int longs = table.layout().dataLongs();
    for (int left = cellsToRead(table.layout()); left > 0; left--) {
      lastRead = outcome.next();
      outcome.next(chain, cellsRead++ * longs, longs);
    }
    if (cellsRead * longs < chain.length) {
      return Progress.AGAIN;
    }
    old = Spill.valueIn(chain);
    return decide(table);
  }

  /** Knows the entry that is there, and all that it needs of its value. */
  private Progress decide(MapTable table) {
    if (kind == Kind.GET
        || kind == Kind.SET_IF_ABSENT
        || (kind == Kind.SET_IF_EQUAL && !Arrays.equals(old, expected))) {
      return unchanged(table);
    } else if (sum != null) {
      discardDraft(table);
      setValue(table.layout(), sum.apply(requireNonNull(old), requireNonNull(operand)));
    }
    stage = Stage.SWAP;
    return draftIfLong(table);
  }

  private Progress endSwap(MapTable table, Transaction.Outcome outcome) {
    if (!outcome.isComplete()) {
      return refused(table, outcome);
    } else if (leavesLoose(table.layout())) {
      try {
        LooseSpills.free(table, owner, form);
      } catch (RmaException _) {
        // The call has taken effect. The chain is gone with its part, or is left to be reclaimed.
      }
    }
    return done();
  }

  private Progress draftIfLong(MapTable table) {
    Progress progress =
        spill != null && spill.needsDraft() ? spill.draft(table, owner) : Progress.AGAIN;
    if (progress != Progress.AGAIN) {
      lookAgain(table);
    }
    return progress;
  }

  private Progress lookAgain(MapTable table) {
    if (sum != null) {
      discardDraft(table);
      setValue(table.layout(), operand);
    }
    stage = Stage.LOOK;
    return Progress.AGAIN;
  }

  /**
   * The outcome's next long is the loose list, as the test for room found it. A whole draft needs
   * no more room: it is refused only if another has freed it.
   */
  private Progress refused(MapTable table, Transaction.Outcome outcome) {
    boolean drafted = holdsRoom();
    discardDraft(table);
    lookAgain(table);
    return drafted ? Progress.AGAIN : outcome.next() == 0 ? Progress.FULL : Progress.CROWDED;
  }

  private Progress unchanged(MapTable table) {
    discardDraft(table);
    return Progress.DONE;
  }

  private Progress done() {
    changed = true;
    return Progress.DONE;
  }

  private void discardDraft(MapTable table) {
    if (spill != null) {
      spill.discard(table, owner);
    }
  }

  private void setValue(MapLayout layout, byte @Nullable [] value) {
    image = NONE;
    spill = null;
    if (value != null && layout.fitsCell(identity, value)) {
      image = new long[1 + identity.length + Longs.needed(value.length)];
      image[0] = value.length;
      System.arraycopy(identity, 0, image, 1, identity.length);
      Longs.pack(value, 0, image, 1 + identity.length);
    } else if (value != null) {
      spill = new Spill(layout, identity, key, value);
    }
  }

  @Override
  public boolean holdsRoom() {
    return spill != null && spill.isDrafted();
  }

  @Override
  public void restart(MapLayout layout) {
    stage = null;
    setValue(layout, operand);
  }
}
