package dev.oriel.it.property;

import dev.oriel.Assertion;
import dev.oriel.Info;
import dev.oriel.WindowFlavor;
import dev.oriel.it.property.Part.Zone;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** A program while it is written: the model's parts, the scripts, and each rank's local steps. */
final class Job {
  private static final List<Storage> EXPOSABLE =
      List.of(Storage.NATIVE, Storage.NATIVE, Storage.BYTE_ARRAY, Storage.LONG_ARRAY);

  final Dice dice;
  final List<Integer> ranks;
  final List<Part> parts = new ArrayList<>();

  /** One for each rank, and then those that the holder of a lock runs. */
  final List<Script> scripts = new ArrayList<>();

  private final WindowFlavor flavor;

  Job(Dice dice, int size) {
    this.dice = dice;
    ranks = IntStream.range(0, size).boxed().toList();
    flavor = dice.pick(List.of(WindowFlavor.ALLOCATE, WindowFlavor.CREATE, WindowFlavor.DYNAMIC));
    int large = dice.oneIn(6) ? dice.pick(ranks) : -1;
    for (int rank : ranks) {
      // The large part's zones exceed a frame, and what may be sent ahead of a grant.
      int bytes =
          rank == large
              ? dice.between(300_000, 1_500_000)
              : dice.pick(List.of(0, 200, 500, 500, 1_000, 1_000, 3_000, 30_000));
      parts.add(new Part(dice, rank, bytes, flavor == WindowFlavor.DYNAMIC));
      scripts.add(new Script("rank " + rank));
      create(parts.getLast());
    }
  }

  void onAll(String text, Consumer<Rank> action) {
    ranks.forEach(rank -> scripts.get(rank).add(text, action));
  }

  /** Orders every rank's loads and stores against the operations of the others (U3). */
  void barrier() {
    onAll(
        "barrier",
        rank -> {
          rank.window.sync();
          rank.team.barrier();
          rank.window.sync();
        });
  }

  void fence(Assertion... assertions) {
    onAll(
        "fence" + Arrays.toString(assertions),
        rank -> {
          rank.window.fence(assertions);
          rank.completedAll();
        });
  }

  /** Prepares a phase, while no operation is in flight, and returns its zones. */
  List<Zone> layOut() {
    if (flavor == WindowFlavor.DYNAMIC) {
      parts.forEach(this::moveRegions);
    }
    List<Zone> zones = parts.stream().flatMap(part -> part.cut(dice).stream()).toList();
    zones.stream().filter(_ -> !dice.oneIn(4)).forEach(this::storeValues);
    return zones;
  }

  /** Has the owner fill a zone with values of its type. */
  void storeValues(Zone zone) {
    int count = zone.size() / zone.element().extent;
    Shape.plain(zone.element(), count)
        .scatter(zone.element().values(dice, count), zone.part().bytes, zone.from());
    store(zone);
  }

  /** Has the owner store what the model now holds in a zone. */
  void store(Zone zone) {
    MemorySegment contents = MemorySegment.ofArray(zone.contents());
    scripts
        .get(zone.part().rank)
        .add(
            "store bytes %d to %d".formatted(zone.from(), zone.to()),
            rank ->
                rank.own(zone.part(), zone.region(), zone.from(), zone.to()).copyFrom(contents));
  }

  /** Has the owner compare a zone with what the model now holds. */
  void check(Zone zone) {
    check(zone.part(), zone.region(), zone.from(), zone.to());
  }

  void check(Part part) {
    for (int region = 0; region + 1 < part.borders.length; region++) {
      check(part, region, part.borders[region], part.borders[region + 1]);
    }
  }

  private void check(Part part, int region, int from, int to) {
    byte[] expected = Arrays.copyOfRange(part.bytes, from, to);
    scripts
        .get(part.rank)
        .add(
            "check bytes %d to %d".formatted(from, to),
            rank -> Rank.expect("that range", rank.own(part, region, from, to), expected));
  }

  private void create(Part part) {
    Storage storage = dice.pick(EXPOSABLE);
    int size = part.bytes.length;
    scripts
        .get(part.rank)
        .add(
            "%s window: %d bytes, unit %d%s"
                .formatted(
                    flavor, size, part.unit, flavor == WindowFlavor.CREATE ? ", " + storage : ""),
            rank -> {
              rank.window =
                  switch (flavor) {
                    case ALLOCATE -> rank.team.allocateWindow(size, part.unit, Info.EMPTY);
                    case CREATE ->
                        rank.team.createWindow(
                            storage.copyOf(new byte[size], rank.confined), part.unit, Info.EMPTY);
                    default -> rank.team.createDynamicWindow();
                  };
              rank.regions =
                  flavor == WindowFlavor.DYNAMIC
                      ? new MemorySegment[part.borders.length - 1]
                      : new MemorySegment[] {rank.window.memory()};
            });
  }

  /** Attaches the part's regions in fresh memory, so that an origin's old table is wrong (W7). */
  private void moveRegions(Part part) {
    Storage storage = dice.pick(EXPOSABLE);
    byte[] contents = part.bytes.clone();
    scripts
        .get(part.rank)
        .add(
            "attach %s regions %s anew".formatted(storage, Arrays.toString(part.borders)),
            rank -> {
              long[] addresses = new long[Part.MAX_REGIONS];
              for (int i = 0; i < rank.regions.length; i++) {
                if (rank.regions[i] != null) {
                  rank.window.detach(rank.regions[i]);
                  rank.release(rank.regions[i]);
                }
                rank.regions[i] =
                    storage.copyOf(
                        Arrays.copyOfRange(contents, part.borders[i], part.borders[i + 1]),
                        rank.confined);
                addresses[i] = rank.window.attach(rank.regions[i]);
              }
              rank.addresses =
                  Arrays.stream(addresses).mapToObj(rank.team::allGather).toArray(long[][]::new);
            });
  }
}
