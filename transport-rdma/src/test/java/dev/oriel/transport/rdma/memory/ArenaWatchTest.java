package dev.oriel.transport.rdma.memory;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@SuppressWarnings("restricted")
class ArenaWatchTest {
  @Test
  void listenersRunBeforeALaterAllocationIsFreed() throws IOException {
    var events = new ArrayList<String>();
    try (Arena arena = Arena.ofShared()) {
      ArenaWatch.of(arena.allocate(64)).add(_ -> events.add("told"));
      MemorySegment later = arena.allocate(64).reinterpret(arena, _ -> events.add("freed"));
      assertThat(ArenaWatch.of(later.asSlice(8))).isSameAs(ArenaWatch.of(later));
    }
    assertThat(events).containsExactly("told", "freed");
  }

  @Test
  void aConfinedMappedFileIsNotLent(@TempDir Path folder) throws IOException {
    try (Arena arena = Arena.ofConfined();
        FileChannel file = FileChannel.open(Files.write(folder.resolve("data"), new byte[64]))) {
      MemorySegment mapped = file.map(FileChannel.MapMode.READ_ONLY, 0, 64, arena);
      assertThatThrownBy(() -> ArenaWatch.share(mapped)).hasMessageContaining("mapped file");
    }
  }
}
