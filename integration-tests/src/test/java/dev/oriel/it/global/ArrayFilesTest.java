package dev.oriel.it.global;

import static dev.oriel.it.global.ArrayFixtures.at;
import static dev.oriel.it.global.ArrayFixtures.refused;
import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.Cluster;
import dev.oriel.Communicator;
import dev.oriel.ErrorClass;
import dev.oriel.Op;
import dev.oriel.global.GlobalLongArray;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Phaser;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.api.io.TempDir;

/** Saving and loading when files, paths or ranks fail. {@code NumPyIT} has the sound files. */
class ArrayFilesTest {
  private static final String HEADER =
      "{'descr': '<i8', 'fortran_order': False, 'shape': (2, 3), }";

  @TempDir Path folder;

  /** Returns a file of version 1.0 whose data counts up from a number. */
  private static byte[] npy(String header, long first, int count) {
    String text = header + " ".repeat(117 - header.length()) + "\n";
    ByteBuffer bytes = ByteBuffer.allocate(128 + 8 * count).order(ByteOrder.LITTLE_ENDIAN);
    bytes.put(("\u0093NUMPY\1\0v\0" + text).getBytes(StandardCharsets.ISO_8859_1));
    LongStream.range(first, first + count).forEach(bytes::putLong);
    return bytes.array();
  }

  private List<Path> files() throws IOException {
    try (Stream<Path> all = Files.walk(folder)) {
      return all.filter(Files::isRegularFile).toList();
    }
  }

  private static void save(Communicator world, Path path) {
    try (var array = GlobalLongArray.create(world, 2, 3)) {
      array.accumulate(at(0, 0), at(2, 3), at(1, 2, 3, 4, 5, 6), Op.REPLACE);
      array.save(path);
    }
  }

  @Test
  void aBadFileIsRefusedByName() {
    Cluster.runLocal(
        1,
        world -> {
          Path file = folder.resolve("a.npy");
          Executable load = () -> GlobalLongArray.load(world, file);
          refused(ErrorClass.IO, "NoSuchFile", load);
          refused(ErrorClass.IO, "regular file", () -> GlobalLongArray.load(world, folder));
          byte[] sound = npy(HEADER, 1, 6);
          for (int length = 0; length < sound.length; length++) {
            Files.write(file, Arrays.copyOf(sound, length));
            refused(ErrorClass.IO, "truncated", load);
          }
          String[][] faults = {
            {"(2, 3)", "(100000000000, 3)", "needs 2400000000000 bytes"},
            {"(2, 3)", "(4294967296, 4294967296)", "beyond 64 bits"},
            {"(2, 3)", "(99999999999999999999,)", "beyond 64 bits"},
            {"(2, 3)", "(5,)", "too long"},
            {"(2, 3)", "(-2, -3)", "not a dictionary"},
            {"(2, 3)", "(2,, 3)", "not a dictionary"},
            {"False", "0", "not a dictionary"},
            {"}", "", "not a dictionary"},
          };
          for (String[] fault : faults) {
            Files.write(file, npy(HEADER.replace(fault[0], fault[1]), 1, 6));
            refused(ErrorClass.IO, fault[2], load);
          }
          // What tools do to a file that they take for text.
          String text = StandardCharsets.ISO_8859_1.decode(ByteBuffer.wrap(sound)).toString();
          Files.writeString(file, text.replace("\n", "\r\n"), StandardCharsets.ISO_8859_1);
          refused(ErrorClass.IO, "transfer as text", load);
          Files.writeString(file, text, StandardCharsets.UTF_8);
          refused(ErrorClass.IO, "not a .npy file", load);
          Files.writeString(file, "1,2,3\n4,5,6\n");
          refused(ErrorClass.IO, "not a .npy file", load);
          sound[6] = 4;
          Files.write(file, sound);
          refused(ErrorClass.IO, "version 4.0", load);
          sound[6] = 2;
          Files.write(file, sound);
          refused(ErrorClass.IO, "header claims", load);

          // The order of the keys is free, and Python 2 marked long numbers.
          Files.write(file, npy("{\"shape\":(2L,3L),'fortran_order':True,'descr':'<i8'}", 1, 6));
          try (var array = GlobalLongArray.load(world, file)) {
            assertThat(array.get(at(0, 0), at(2, 3))).containsExactly(1, 3, 5, 2, 4, 6);
          }
        });
  }

  @Test
  void ranksThatSeeDifferentFilesChangeNothing() throws IOException {
    Path[] paths = new Path[3];
    for (int rank = 0; rank < paths.length; rank++) {
      paths[rank] = Files.createDirectory(folder.resolve("host" + rank)).resolve("a.npy");
      Files.write(paths[rank], npy(HEADER, rank < 2 ? 10 : 20, 6));
      Files.setLastModifiedTime(paths[rank], Files.getLastModifiedTime(paths[0]));
    }
    Cluster.runLocal(
        2,
        world -> {
          int rank = world.rank();
          refused(ErrorClass.NOT_SAME, "same file", () -> save(world, paths[rank]));
          refused(ErrorClass.NOT_SAME, "same file", () -> save(world, folder.resolve("a" + rank)));
          refused(ErrorClass.IO, "NoSuchFile", () -> save(world, folder.resolve("none/a.npy")));
          refused(ErrorClass.IO, "regular file", () -> save(world, folder));
          refused(
              ErrorClass.NOT_SAME, "checksum", () -> GlobalLongArray.load(world, paths[rank + 1]));
          try (var fromCopies = GlobalLongArray.load(world, paths[rank])) {
            assertThat(fromCopies.get(at(0, 0), at(2, 3))).containsExactly(10, 11, 12, 13, 14, 15);
          }
        });
    assertThat(files()).containsExactlyInAnyOrder(paths);
  }

  @Test
  void aSaveKeepsLinksAndPermissionsAndWritesVersionOne() throws IOException {
    Path file = Files.write(folder.resolve("n".repeat(250)), npy(HEADER, 10, 6));
    Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rw-rw----"));
    Path link = Files.createSymbolicLink(folder.resolve("link.npy"), file.getFileName());
    Cluster.runLocal(2, world -> save(world, link));
    assertThat(link).isSymbolicLink();
    assertThat(file).hasBinaryContent(npy(HEADER, 1, 6));
    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
        .isEqualTo("rw-rw----");
  }

  /** Both ranks die as they enter a collective call: the last, the one before, and so on. */
  @Test
  void aSaveThatIsCutShortLeavesAWholeFileAndTheNextRemovesItsDraft() throws IOException {
    Path file = folder.resolve("a.npy");
    int calls = saveUntil(file, Integer.MAX_VALUE);
    saveUntil(Files.write(file, npy(HEADER, 10, 6)), calls);
    assertThat(file).hasBinaryContent(npy(HEADER, 1, 6));
    Files.write(file, npy(HEADER, 10, 6));
    for (int last = calls - 1; last >= calls - 3; last--) {
      saveUntil(file, last);
      assertThat(file).hasBinaryContent(npy(HEADER, 10, 6));
      assertThat(files()).hasSize(2);
    }
    saveUntil(file, Integer.MAX_VALUE);
    assertThat(files()).containsExactly(file);
  }

  private static int saveUntil(Path file, int fatalCall) {
    var made = ThreadLocal.withInitial(AtomicInteger::new);
    var total = new AtomicInteger();
    var both = new Phaser(2);
    Cluster.builder()
        .interceptor(
            call -> {
              if (call.name().equals("allReduce") && made.get().incrementAndGet() == fatalCall) {
                both.arriveAndAwaitAdvance();
                Cluster.crash();
              }
              return call.proceed();
            })
        .runLocal(
            2,
            world -> {
              save(world, file);
              total.set(made.get().get());
            });
    return total.get();
  }
}
