package dev.oriel.cli.launch;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class JobFolderTest {
  /** The note comes once the folder has been listed for removal, which the many files prolong. */
  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aRankThatEndsWhileTheFolderIsRemovedDoesNotKeepIt(boolean lost, @TempDir Path temp)
      throws Exception {
    JobFolder folder = JobFolder.create(temp.resolve("jobs"));
    for (int i = 0; i < 2000; i++) {
      Files.createFile(folder.path().resolve("file" + i));
    }
    File first = folder.path().toFile().listFiles()[0];
    var removal =
        new FutureTask<>(
            () -> {
              folder.close();
              return true;
            });
    Thread.ofPlatform().start(removal);
    while (first.exists() && !removal.isDone()) {
      Thread.onSpinWait();
    }
    if (lost) {
      folder.noteLoss(0);
    } else {
      folder.noteEnd(0);
    }
    removal.get();
    assertThat(folder.path()).doesNotExist();
  }
}
