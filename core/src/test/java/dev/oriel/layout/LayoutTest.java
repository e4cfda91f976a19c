package dev.oriel.layout;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.oriel.runtime.Simulation;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.BiConsumer;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** Random layouts against a plain list of their bytes. */
class LayoutTest {
  @Test
  void sizeAndBoundsAreThoseOfTheListedBytes() {
    forEachSample(
        (sample, _) -> {
          assertThat(sample.layout().size()).isEqualTo(sample.offsets().size());
          assertThat(sample.layout().low()).isEqualTo(sample.low());
          assertThat(sample.layout().high()).isEqualTo(sample.high());
        });
  }

  @Test
  void aWalkListsTheBytesBetweenAnyTwoPositions() {
    forEachSample(
        (sample, random) -> {
          int size = sample.offsets().size();
          assertThat(walk(sample.layout(), 0, size)).isEqualTo(sample.offsets());
          for (int i = 0; i < 10; i++) {
            int from = random.nextInt(size + 1);
            int to = random.nextInt(from, size + 1);
            assertThat(walk(sample.layout(), from, to))
                .isEqualTo(sample.offsets().subList(from, to));
          }
        });
  }

  @Test
  void packAndUnpackMoveJustTheListedBytesFromAnyPosition() {
    forEachSample(
        (sample, random) -> {
          int position = random.nextInt(sample.offsets().size() + 1);
          int length = random.nextInt(sample.offsets().size() - position + 1);
          long base = 3 - sample.low();
          MemorySegment memory = noise(random, base + sample.high() + 3);
          MemorySegment packed = noise(random, length + 4);
          boolean packs = random.nextBoolean();
          byte[] memoryAfter = memory.toArray(JAVA_BYTE);
          byte[] packedAfter = packed.toArray(JAVA_BYTE);
          for (int i = 0; i < length; i++) {
            int at = (int) (base + sample.offsets().get(position + i));
            if (packs) {
              packedAfter[2 + i] = memoryAfter[at];
            } else {
              memoryAfter[at] = packedAfter[2 + i];
            }
          }

          if (packs) {
            Packing.pack(memory, base, sample.layout(), position, packed, 2, length);
          } else {
            Packing.unpack(packed, 2, memory, base, sample.layout(), position, length);
          }

          assertThat(memory.toArray(JAVA_BYTE)).isEqualTo(memoryAfter);
          assertThat(packed.toArray(JAVA_BYTE)).isEqualTo(packedAfter);
        });
  }

  @Test
  void aLayoutOverlapsJustWhenItListsAByteTwice() {
    forEachSample(
        (sample, _) ->
            assertThat(sample.layout().overlaps())
                .isEqualTo(new HashSet<>(sample.offsets()).size() < sample.offsets().size()));
  }

  @Test
  void aDecodedLayoutListsTheSameBytes() {
    forEachSample(
        (sample, _) -> {
          Layout decoded = LayoutCodec.decode(LayoutCodec.encode(sample.layout()));
          assertThat(walk(decoded, 0, decoded.size())).isEqualTo(sample.offsets());
          // The target's table must not fill up before the origin's count of it does.
          assertThat(decoded.nodes()).isLessThanOrEqualTo(sample.layout().nodes());
        });
  }

  @Test
  void aDescriptionThatIsCutShortIsRefused() {
    forEachSample(
        (sample, random) -> {
          byte[] whole = LayoutCodec.encode(sample.layout());
          byte[] cut = Arrays.copyOf(whole, random.nextInt(whole.length));
          assertThatIllegalArgumentException().isThrownBy(() -> LayoutCodec.decode(cut));
        });
  }

  @Test
  void regularStridesTakeConstantSpace() {
    TypeMap real = TypeMap.of(Element.DOUBLE);
    long[] ones = LongStream.generate(() -> 1).limit(10_000).toArray();
    long[] evenlySpaced = LongStream.range(0, ones.length).map(i -> 40 + 24 * i).toArray();
    long[] cube = {1000, 1000, 1000};
    for (TypeMap type :
        List.of(
            real.repeat(1L << 40, -16),
            TypeMap.blocks(ones, evenlySpaced, _ -> real),
            TypeMap.of(Element.SHORT_INT).contiguous(1L << 40),
            real.subarray(cube, new long[] {900, 800, 700}, new long[] {1, 2, 3}, true))) {
      assertThat(LayoutCodec.encode(type.layout())).as("%s", type).hasSizeLessThan(32);
    }
  }

  @Test
  void aRegularStrideIsWalkedAsOneRun() {
    var runs = new ArrayList<List<Long>>();
    Layout column = Layout.block(8).repeat(1000, 64).repeat(1000, 64_000);
    column.walk(
        0,
        0,
        column.size(),
        (offset, length, stride, count) -> runs.add(List.of(offset, length, stride, count)));
    assertThat(runs).containsExactly(List.of(0L, 8L, 64L, 1_000_000L));
  }

  private static void forEachSample(BiConsumer<Sample, SplittableRandom> check) {
    for (long seed : Simulation.seeds(1000).toArray()) {
      var random = new SplittableRandom(seed);
      try {
        check.accept(Sample.random(random, random.nextInt(1, 5)), random);
      } catch (RuntimeException | AssertionError e) {
        throw new AssertionError("replay with -Doriel.seed=" + seed + ": " + e, e);
      }
    }
  }

  private static List<Long> walk(Layout layout, long from, long to) {
    var offsets = new ArrayList<Long>();
    if (from == to) {
      return offsets;
    }
    layout.walk(
        0,
        from,
        to,
        (offset, length, stride, count) -> {
          for (long i = 0; i < count * length; i++) {
            offsets.add(offset + i / length * stride + i % length);
          }
        });
    return offsets;
  }

  private static MemorySegment noise(SplittableRandom random, long size) {
    byte[] bytes = new byte[(int) size];
    random.nextBytes(bytes);
    MemorySegment heap = MemorySegment.ofArray(bytes);
    return random.nextInt(3) == 0 ? heap : Arena.ofAuto().allocate(size).copyFrom(heap);
  }
}
