package dev.oriel.global.array;

import static dev.oriel.global.support.Arguments.given;

import dev.oriel.Communicator;
import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.global.support.Lockstep;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.zip.CRC32C;

/** Makes an array from a {@code .npy} file, of which each rank reads its own block. */
public final class NpyLoader {
  private final Communicator ranks;
  private final Path path;
  private final Lockstep steps;
  private final List<FileChannel> opened = new ArrayList<>();

  private NpyLoader(Communicator ranks, Path path) {
    this.ranks = ranks;
    this.path = path;
    steps = new Lockstep(ranks, "loading " + path);
  }

  public static ArrayStore load(Communicator ranks, ArrayType type, Cuts cuts, Path path) {
    var loader = new NpyLoader(ranks, path);
    try {
      return loader.load(type, cuts);
    } finally {
      loader.close();
    }
  }

  private ArrayStore load(ArrayType type, Cuts cuts) {
    String stamp = steps.each(this::stamp);
    FileChannel file = steps.each(this::open);
    NpyHeader header = steps.each(() -> NpyHeader.read(file, type));
    steps.requireSame("file", header.toString());
    // Some file systems number their files on each host. A true copy is as good as the file.
    if (!steps.isSame(stamp)) {
      steps.requireSame("file", steps.each(() -> checksum(file)));
    }
    ArrayStore store = ArrayStore.create(ranks, type, cuts, header.shape());
    try {
      return steps.each(
          () -> {
            new NpyData(store, header).read(file);
            if (!stamp().equals(stamp)) {
              throw new RmaException(ErrorClass.IO, "the file has changed while it was read");
            }
            store.window().sync();
            return store;
          });
    } catch (RmaException e) {
      store.window().close();
      throw e;
    }
  }

  /** Returns what tells this file from another, and from an earlier state of itself. */
  private String stamp() throws IOException {
    if (!Files.readAttributes(given(path, "path"), BasicFileAttributes.class).isRegularFile()) {
      throw new RmaException(ErrorClass.IO, "it is not a regular file");
    }
    if (!path.getFileSystem().supportedFileAttributeViews().contains("unix")) {
      return ranks.rank() + " " + Files.size(path) + " " + Files.getLastModifiedTime(path);
    }
    Map<String, Object> facts = Files.readAttributes(path, "unix:ino,size,lastModifiedTime");
    return facts.get("ino") + " " + facts.get("size") + " " + facts.get("lastModifiedTime");
  }

  private FileChannel open() throws IOException {
    opened.add(FileChannel.open(path));
    return opened.getLast();
  }

  private static String checksum(FileChannel file) throws IOException {
    var sum = new CRC32C();
    ByteBuffer buffer = ByteBuffer.allocate(1 << 18);
    long position = 0;
    while (file.read(buffer.clear(), position) >= 0) {
      position += buffer.position();
      sum.update(buffer.flip());
    }
    return "%d bytes with the checksum %08x".formatted(position, sum.getValue());
  }

  private void close() {
    for (FileChannel file : opened) {
      try {
        file.close();
      } catch (IOException _) {
        // The file was only read, so nothing is lost.
      }
    }
  }
}
