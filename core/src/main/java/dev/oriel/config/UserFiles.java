package dev.oriel.config;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.nio.file.attribute.UserPrincipal;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Files and folders that no other user can read or have planted. */
final class UserFiles {
  private static final Set<PosixFilePermission> PRIVATE =
      PosixFilePermissions.fromString("rwx------");

  private UserFiles() {}

  /** Returns {@code ~/.oriel}, which need not exist. */
  static Path home(Map<String, String> variables) {
    String home = Settings.value(variables, "HOME");
    return Path.of(home != null ? home : System.getProperty("user.home"), ".oriel");
  }

  /** Returns a private folder on this host, which it creates if need be. */
  static Path local() throws IOException {
    UserPrincipal user = user();
    String name = user != null ? user.getName() : System.getProperty("user.name");
    Path folder = create(Path.of(System.getProperty("java.io.tmpdir"), ".oriel-" + name));
    checkOwner(folder, NOFOLLOW_LINKS);
    return folder;
  }

  /** Returns a random text that is the same for all of this user's processes on this host. */
  static String secret(Map<String, String> variables) {
    try {
      try {
        Path home = home(variables);
        // Containers give all users without a name one home, such as /tmp or "?".
        checkOwner(home.resolve("..").toAbsolutePath().normalize());
        return secretIn(create(home.resolve("secrets")));
      } catch (IOException | InvalidPathException _) {
        return secretIn(local());
      }
    } catch (IOException e) {
      throw Settings.invalid(
          "the job has no secret, and none can be kept for it: %s; set ORIEL_SECRET".formatted(e));
    }
  }

  private static String secretIn(Path folder) throws IOException {
    Path file = folder.resolve("loopback");
    if (!Files.exists(file)) {
      Path draft = Files.createTempFile(folder, null, null);
      try {
        // Unlike a move, a link never replaces the file that another rank has just made.
        Files.createLink(file, Files.writeString(draft, Secret.nonce() + Secret.nonce()));
      } catch (FileAlreadyExistsException _) {
        // That rank's secret will do.
      } catch (UnsupportedOperationException e) {
        throw new IOException(e);
      } finally {
        Files.delete(draft);
      }
    }
    checkPrivate(file);
    checkOwner(file);
    String secret = Files.readString(file).strip();
    if (secret.isEmpty()) {
      throw new IOException(file + " is empty");
    }
    return secret;
  }

  /** Creates a private folder, unless it exists. */
  static Path create(Path folder) throws IOException {
    if (isPosix(folder)) {
      Files.createDirectories(folder, PosixFilePermissions.asFileAttribute(PRIVATE));
    } else {
      Files.createDirectories(folder);
    }
    checkPrivate(folder);
    return folder;
  }

  static void checkPrivate(Path path) throws IOException {
    if (isPosix(path) && !PRIVATE.containsAll(Files.getPosixFilePermissions(path))) {
      throw new IOException(path + " is open to other users; 'chmod go=' closes it");
    }
  }

  /** Permissions alone do not keep root from using what another user has planted. */
  static void checkOwner(Path path, LinkOption... options) throws IOException {
    UserPrincipal user = user();
    if (user != null && !user.equals(Files.getOwner(path, options))) {
      throw new IOException(path + " belongs to another user");
    }
  }

  private static @Nullable UserPrincipal user() throws IOException {
    Path self = Path.of("/proc/self");
    return Files.exists(self) ? Files.getOwner(self) : null;
  }

  private static boolean isPosix(Path path) {
    return path.getFileSystem().supportedFileAttributeViews().contains("posix");
  }
}
