package dev.oriel.memory;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(60)
class CopyThreadTest {
  private static final long BYTES = 4 << 20;

  private final CopyThread helper = new CopyThread(true);
  private final MemorySegment plain = Arena.ofAuto().allocate(BYTES);

  /** Returns the length of each piece that the work was done in. */
  private static List<Long> pieces(CopyThread helper, MemorySegment from, MemorySegment to) {
    List<Long> lengths = Collections.synchronizedList(new ArrayList<>());
    helper.run((_, _, _, _, length) -> lengths.add(length), from, 0, to, 0, BYTES);
    return lengths;
  }

  @Test
  void memoryThatAnyThreadMayUseIsShared() {
    assertThat(pieces(helper, plain, plain)).hasSize(64).containsOnly(Pieces.BYTES);
  }

  @Test
  void aHelperThatIsOffSharesNothing() {
    assertThat(pieces(new CopyThread(false), plain, plain)).containsExactly(BYTES);
  }

  @Test
  void aVirtualThreadWorksAlone() {
    assertThat(
            CompletableFuture.supplyAsync(
                    () -> pieces(helper, plain, plain), Thread::startVirtualThread)
                .join())
        .containsExactly(BYTES);
  }

  @Test
  void confinedMemoryAndAProgramsFilesStayWithTheCaller(@TempDir Path folder) throws Exception {
    try (Arena confined = Arena.ofConfined();
        Arena shared = Arena.ofShared();
        FileChannel file =
            FileChannel.open(
                folder.resolve("data"),
                StandardOpenOption.CREATE,
                StandardOpenOption.READ,
                StandardOpenOption.WRITE)) {
      for (MemorySegment own :
          List.of(
              confined.allocate(BYTES),
              file.map(FileChannel.MapMode.READ_WRITE, 0, BYTES, shared))) {
        assertThat(pieces(helper, own, plain)).containsExactly(BYTES);
        assertThat(pieces(helper, plain, own)).containsExactly(BYTES);
      }
    }
  }

  @Test
  void aSecondCallerWorksAlone() {
    List<Long> inner = new ArrayList<>();
    Loop outer =
        (_, at, _, _, _) -> {
          if (at == 0) {
            inner.addAll(pieces(helper, plain, plain));
          }
        };
    helper.run(outer, plain, 0, plain, 0, BYTES);
    assertThat(inner).containsExactly(BYTES);
  }
}
