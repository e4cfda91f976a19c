package dev.oriel.memory;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class WriteCountTest {
  /** The last slot has no cell, and shares one word with all later ones. */
  @ParameterizedTest
  @ValueSource(ints = {0, LockWord.SLOTS})
  void anUpdateShowsUntilItsOwnThreadHasEndedIt(int slot) throws InterruptedException {
    Part part = Part.of(MemorySegment.NULL, Arena.ofAuto().allocate(Part.HEADER_BYTES, 64), 0);
    WriteCount ofWindow = part.writes(slot);
    WriteCount ofHandle = part.writes(slot);

    ofWindow.begin();
    onAnotherThread(
        () -> {
          ofHandle.begin();
          ofHandle.end();
        });
    assertThat(part.writes(slot).any()).isTrue();
    assertThat(part.writes(1).any()).isFalse();
    ofWindow.end();
    assertThat(part.writes(slot).any()).isFalse();

    onAnotherThread(ofWindow::begin);
    ofHandle.begin();
    ofHandle.end();
    assertThat(part.writes(slot).any()).isTrue();
  }

  private static void onAnotherThread(Runnable task) throws InterruptedException {
    Thread.ofPlatform().start(task).join();
  }
}
