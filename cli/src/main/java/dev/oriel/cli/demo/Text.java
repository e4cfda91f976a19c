package dev.oriel.cli.demo;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Objects;

/** Bytes that every rank can read at any offset. */
interface Text extends AutoCloseable {
  long size();

  /** Fills what remains of {@code buffer} with the bytes that start at {@code offset}. */
  void read(long offset, ByteBuffer buffer) throws BadTextException;

  @Override
  default void close() throws BadTextException {}

  /** Returns the text that ships with the demo. */
  static Text sample() throws BadTextException {
    try (InputStream in = Objects.requireNonNull(Text.class.getResourceAsStream("sample.txt"))) {
      return new InMemory(ByteBuffer.wrap(in.readAllBytes()));
    } catch (IOException e) {
      throw new BadTextException(e);
    }
  }

  static Text open(Path file) throws BadTextException {
    try {
      BasicFileAttributes attributes = Files.readAttributes(file, BasicFileAttributes.class);
      if (attributes.isDirectory()) {
        throw new BadTextException("is a directory");
      }
      if (!attributes.isRegularFile()) {
        throw new BadTextException("is a pipe or a device, which ranks cannot share");
      }
      return new InFile(FileChannel.open(file), attributes.size());
    } catch (IOException e) {
      throw new BadTextException(e);
    }
  }

  record InMemory(ByteBuffer bytes) implements Text {
    @Override
    public long size() {
      return bytes.limit();
    }

    @Override
    public void read(long offset, ByteBuffer buffer) {
      buffer.put(bytes.slice((int) offset, buffer.remaining()));
    }
  }

  record InFile(FileChannel channel, long size) implements Text {
    @Override
    public void read(long offset, ByteBuffer buffer) throws BadTextException {
      long end = offset + buffer.remaining();
      try {
        while (buffer.hasRemaining()) {
          if (channel.read(buffer, end - buffer.remaining()) < 0) {
            throw new BadTextException("became shorter while it was being read");
          }
        }
      } catch (IOException e) {
        throw new BadTextException(e);
      }
    }

    @Override
    public void close() throws BadTextException {
      try {
        channel.close();
      } catch (IOException e) {
        throw new BadTextException(e);
      }
    }
  }
}
