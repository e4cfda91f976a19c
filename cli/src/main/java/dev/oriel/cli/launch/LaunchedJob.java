package dev.oriel.cli.launch;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.UserPrincipal;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/**
 * A job that another process of this user has started on this host, as its folder shows it.
 *
 * @param pid the launcher's
 * @param alive false if the launcher was killed before it could remove the folder
 */
public record LaunchedJob(long pid, Path folder, boolean alive) {
  /** Returns where {@link #all} looks. */
  public static Path home() {
    return JobFolder.jobs();
  }

  /** Returns the jobs in the order of their process ids. */
  public static List<LaunchedJob> all() {
    Path home = home();
    var jobs = new ArrayList<LaunchedJob>();
    if (!Files.exists(home, NOFOLLOW_LINKS)) {
      return jobs;
    }
    try {
      JobFolder.checkPrivate(home, thisUser(home));
      try (DirectoryStream<Path> folders = Files.newDirectoryStream(home)) {
        for (Path folder : folders) {
          String name = folder.getFileName().toString();
          if (name.matches("\\d{1,18}-.*")) {
            long pid = Long.parseLong(name.substring(0, name.indexOf('-')));
            jobs.add(new LaunchedJob(pid, folder, hasLauncher(folder)));
          }
        }
      }
    } catch (IOException e) {
      throw new LaunchException("cannot look for jobs in " + home, e);
    }
    jobs.sort(Comparator.comparingLong(LaunchedJob::pid));
    return jobs;
  }

  /** A user id need not have a name, as in a container, so ask who owns a new file. */
  private static UserPrincipal thisUser(Path home) throws IOException {
    Path probe = Files.createTempFile(home, ".probe", null);
    try {
      return Files.getOwner(probe);
    } finally {
      Files.delete(probe);
    }
  }

  private static boolean hasLauncher(Path folder) {
    try (FileChannel lock = FileChannel.open(JobFolder.launcherLock(folder))) {
      return lock.tryLock(0, Long.MAX_VALUE, /* shared= */ true) == null;
    } catch (IOException _) {
      return false;
    }
  }

  /** Returns the file in which rank 0 writes the ranks' addresses. */
  public Path rendezvous() {
    return JobFolder.rendezvous(folder);
  }

  /** Returns the file that holds the job's secret. */
  public Path secret() {
    return JobFolder.secret(folder);
  }
}
