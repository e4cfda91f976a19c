package dev.oriel.cli.launch;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.File;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.nio.file.attribute.UserPrincipal;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;

/**
 * A running job's private files, in {@code $TMPDIR/oriel-USER/PID-RANDOM}.
 *
 * <p>The launcher holds a lock on one of them. The kernel drops it however the launcher dies, which
 * tells a live job from a dead one with no fear of a reused process id.
 */
final class JobFolder implements AutoCloseable {
  private static final FileAttribute<Set<PosixFilePermission>> PRIVATE_FOLDER = mode("rwx------");

  private final Path path;
  private final FileChannel lock;

  private JobFolder(Path path, FileChannel lock) {
    this.path = path;
    this.lock = lock;
  }

  /** Returns the folder that holds the folders of all this user's jobs. */
  static Path jobs() {
    String temp = System.getenv("TMPDIR");
    if (temp == null || temp.isEmpty()) {
      temp =
          new UserOptions(System.getenv(), List.of())
              .temporaryFolder()
              .orElse(System.getProperty("java.io.tmpdir"));
    }
    return Path.of(temp).toAbsolutePath().resolve("oriel-" + System.getProperty("user.name"));
  }

  static JobFolder create() {
    Path jobs = jobs();
    try {
      return create(jobs);
    } catch (IOException e) {
      throw new LaunchException("cannot keep the job's files in " + jobs + " (TMPDIR moves it)", e);
    }
  }

  static JobFolder create(Path jobs) throws IOException {
    Files.createDirectories(jobs, PRIVATE_FOLDER);
    Path path =
        Files.createTempDirectory(jobs, ProcessHandle.current().pid() + "-", PRIVATE_FOLDER);
    try {
      checkPrivate(jobs, Files.getOwner(path));
      byte[] secret = new byte[32];
      new SecureRandom().nextBytes(secret);
      Path secretFile = Files.createFile(secret(path), mode("rw-------"));
      Files.writeString(secretFile, HexFormat.of().formatHex(secret));
      FileChannel lock = FileChannel.open(launcherLock(path), CREATE_NEW, WRITE);
      lock.lock();
      return new JobFolder(path, lock);
    } catch (IOException e) {
      delete(path);
      throw e;
    }
  }

  /** Whoever else could write to the parent could swap a job's folder for their own. */
  static void checkPrivate(Path jobs, UserPrincipal user) throws IOException {
    PosixFileAttributes parent =
        Files.readAttributes(jobs, PosixFileAttributes.class, NOFOLLOW_LINKS);
    if (!parent.isDirectory()
        || !parent.owner().equals(user)
        || !parent.permissions().equals(PRIVATE_FOLDER.value())) {
      throw new IOException("it must be a folder of your own, with mode 0700");
    }
  }

  private static FileAttribute<Set<PosixFilePermission>> mode(String permissions) {
    return PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString(permissions));
  }

  static Path launcherLock(Path folder) {
    return folder.resolve("launcher.lock");
  }

  /** Removes what it can: the orphaned ranks of a job all do this at once. */
  static void delete(Path path) {
    File file = path.toFile();
    File[] children = Files.isSymbolicLink(path) ? null : file.listFiles();
    if (children != null) {
      for (File child : children) {
        delete(child.toPath());
      }
    }
    var _ = file.delete();
  }

  Path path() {
    return path;
  }

  /** Tells the ranks that are still joining that the job can no longer form. */
  synchronized void noteEnd(int rank) {
    try {
      Files.writeString(
          Path.of(rendezvous() + ".ended"), Integer.toString(rank), StandardOpenOption.CREATE_NEW);
    } catch (IOException _) {
      // An earlier end has said so, or the job is over.
    }
  }

  /** Tells the ranks that would wait for a rank's replacement that there will be none. */
  synchronized void noteLoss(int rank) {
    try {
      Files.createFile(Path.of(rendezvous() + ".lost-" + rank));
    } catch (IOException _) {
      // The job is over, or else they wait for the join timeout.
    }
  }

  Path rendezvous() {
    return rendezvous(path);
  }

  static Path rendezvous(Path folder) {
    return folder.resolve("address");
  }

  Path secret() {
    return secret(path);
  }

  static Path secret(Path folder) {
    return folder.resolve("secret");
  }

  Path classes() throws IOException {
    return Files.createDirectories(path.resolve("classes"));
  }

  /** Synchronized, since a note that is written meanwhile would keep the folder from going. */
  @Override
  public synchronized void close() throws IOException {
    delete(path);
    lock.close();
  }
}
