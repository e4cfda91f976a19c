package dev.oriel.memory;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** C gets only memory that it can neither damage nor die of. */
class MemmoveTest {
  private final MemorySegment plain = Arena.ofAuto().allocate(64).fill((byte) 7);

  @BeforeAll
  static void link() {
    Memmove.link();
  }

  @Test
  void takesOnlyNativeMemoryThatMayBeWritten() {
    assertThat(Memmove.takes(plain.asReadOnly(), plain)).isTrue();
    assertThat(Memmove.takes(plain, plain.asReadOnly())).isFalse();
    assertThat(Memmove.takes(MemorySegment.ofArray(new byte[64]), plain)).isFalse();
    assertThat(Memmove.takes(plain, MemorySegment.ofArray(new byte[64]))).isFalse();
  }

  @Test
  void takesAMappedFileOnlyIfItCannotShrink(@TempDir Path folder) throws IOException {
    try (Arena arena = Arena.ofConfined();
        var file = FileChannel.open(folder.resolve("file"), CREATE, READ, WRITE)) {
      MemorySegment mapped = file.map(FileChannel.MapMode.READ_WRITE, 0, 128, arena).asSlice(64);
      assertThat(Memmove.takes(mapped, plain)).isFalse();
      assertThat(Memmove.takes(plain, mapped)).isFalse();
      Mappings.trust(arena.scope());
      assertThat(Memmove.takes(plain, mapped)).isTrue();
      Memmove.copy(plain, 0, mapped, 0, 64);
      assertThat(mapped.mismatch(plain)).isEqualTo(-1);
    }
  }

  @Test
  void refusesMemoryThatIsClosedOrAnotherThreads() {
    MemorySegment confined;
    try (Arena arena = Arena.ofConfined()) {
      confined = arena.allocate(64);
      assertThatThrownBy(
              CompletableFuture.runAsync(() -> Memmove.copy(plain, 0, confined, 0, 64))::join)
          .hasCauseInstanceOf(WrongThreadException.class);
    }
    assertThatThrownBy(() -> Memmove.copy(confined, 0, plain, 0, 64))
        .isInstanceOf(IllegalStateException.class);
  }
}
