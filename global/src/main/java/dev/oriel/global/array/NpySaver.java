package dev.oriel.global.array;

import static dev.oriel.global.support.Arguments.given;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.global.support.Lockstep;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFileAttributeView;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.UUID;

/**
 * Saves an array as a {@code .npy} file. Rank 0 makes a draft with a random name beside it, each
 * rank writes its block there, and rank 0 renames the draft once all of it is on the disk. A rank
 * that finds the draft thereby knows that its path means the same file.
 */
public final class NpySaver {
  private static final int MAX_LINKS = 40;
  private static final String SUFFIX = ".draft";

  private final ArrayStore store;
  private final Path target;
  private final String prefix;
  private final Path draft;
  private final byte[] header;

  private NpySaver(ArrayStore store, Path target, String token) {
    this.store = store;
    this.target = target;
    // The file's own name may leave no room for more.
    byte[] name = String.valueOf(target.getFileName()).getBytes(StandardCharsets.UTF_8);
    prefix = ".oriel-" + UUID.nameUUIDFromBytes(name) + ".";
    draft = target.resolveSibling(prefix + token + SUFFIX);
    header = NpyHeader.encode(store.type(), store.grid().shape);
  }

  public static void save(ArrayStore store, Path path) {
    store.sync();
    var steps = new Lockstep(store.ranks(), "saving " + path);
    String token = steps.textOf(0, UUID.randomUUID().toString());
    NpySaver saver = steps.each(() -> new NpySaver(store, resolve(path), token));
    boolean leads = store.ranks().rank() == 0;
    try {
      steps.each(() -> leads ? saver.begin() : saver.draft);
      steps.each(saver::find);
      steps.each(saver::write);
      steps.each(() -> leads ? saver.commit() : saver.target);
    } catch (RmaException e) {
      try {
        Files.deleteIfExists(saver.draft);
      } catch (IOException cleanup) {
        e.addSuppressed(cleanup);
      }
      throw e;
    }
  }

  /** Follows links, which a rename would replace. The last may lead to no file yet. */
  private static Path resolve(Path path) throws IOException {
    Path target = given(path, "path").toAbsolutePath();
    for (int links = 0; Files.isSymbolicLink(target); links++) {
      if (links == MAX_LINKS) {
        throw new RmaException(ErrorClass.IO, "it leads through too many symbolic links");
      }
      target = target.resolveSibling(Files.readSymbolicLink(target));
    }
    if (Files.exists(target) && !(Files.isRegularFile(target) && Files.isWritable(target))) {
      throw new RmaException(
          ErrorClass.IO, "it exists, and is not a regular file that may be written");
    }
    return target;
  }

  private Path folder() {
    return target.resolveSibling(".");
  }

  private Path begin() throws IOException {
    try (var leftovers = Files.newDirectoryStream(folder(), prefix + "*" + SUFFIX)) {
      for (Path leftover : leftovers) {
        Files.deleteIfExists(leftover);
      }
    }
    var old = Files.getFileAttributeView(target, PosixFileAttributeView.class);
    if (old == null || !Files.exists(target)) {
      return Files.createFile(draft);
    }
    // The draft is never more open than the old file, and the umask takes nothing away.
    var permissions = old.readAttributes().permissions();
    Files.createFile(draft, PosixFilePermissions.asFileAttribute(permissions));
    return Files.setPosixFilePermissions(draft, permissions);
  }

  private Path find() {
    if (!Files.exists(draft)) {
      throw new RmaException(
          ErrorClass.NOT_SAME,
          target
              + " is not the same file as at rank 0; all ranks need one path on a shared file system");
    }
    return draft;
  }

  private Path write() throws IOException {
    try (FileChannel file = FileChannel.open(draft, StandardOpenOption.WRITE)) {
      ByteBuffer start = ByteBuffer.wrap(header);
      while (store.ranks().rank() == 0 && start.hasRemaining()) {
        file.write(start);
      }
      var format = new NpyHeader(store.grid().shape, false, ByteOrder.LITTLE_ENDIAN, header.length);
      new NpyData(store, format).write(file);
      file.force(true);
    }
    return draft;
  }

  private Path commit() throws IOException {
    Files.move(draft, target, StandardCopyOption.ATOMIC_MOVE);
    try (FileChannel folder = FileChannel.open(folder())) {
      folder.force(true);
    } catch (IOException _) {
      // Not every file system can force a folder. The name then holds the old file or the new.
    }
    return target;
  }
}
