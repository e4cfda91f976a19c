package dev.oriel.layout;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import org.junit.jupiter.api.Test;

/** The decoder's bound on what it allocates refuses nothing that the encoder writes. */
class LayoutCodecTest {
  @Test
  void aLayoutOfLittleButNestedSequencesIsDecoded() {
    Layout item =
        Layout.sequence(new long[] {0, 4}, new Layout[] {Layout.block(2), Layout.block(4)});
    for (int i = 0; i < 20; i++) {
      item = item.shifted(1);
    }
    long[] offsets = new long[50];
    Arrays.setAll(offsets, i -> 8L * i * i);
    Layout[] parts = new Layout[offsets.length];
    Arrays.fill(parts, item);
    Layout layout = Layout.sequence(offsets, parts);

    assertThat(LayoutCodec.decode(LayoutCodec.encode(layout))).isEqualTo(layout);
  }
}
