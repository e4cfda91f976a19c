package dev.oriel.config;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalInt;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Rank 0 takes a free port, and writes a file of mode 0600 for the others to read: a line "ADDRESS
 * PORT" for each of its addresses, and a line "secret TEXT" if the user gave the job none. Once all
 * have joined it adds, for observers, a line "rank ADDRESS PORT" for each rank in order.
 *
 * <p>Whatever a rank finds there may be left from an earlier job, so it reads the file afresh for
 * each attempt. A launcher that sees a rank end may write its number to "PATH.ended".
 *
 * <p>A running job that seeks newcomers, and finds nobody at the address, writes the file anew. A
 * launcher that will not restart a rank may create "PATH.lost-RANK".
 */
final class JobFile implements Rendezvous {
  /** Beside the folder of a file that Oriel chose: where its copy for observers outlasts it. */
  static final String RUNNING = "running";

  /** A killed job leaves that copy behind. */
  private static final Duration KEPT_FOR = Duration.ofDays(30);

  private static final String SECRET = "secret ";
  private static final String NO_ADDRESS = "the file holds no address";
  private static final String RANK = "rank ";

  private final Path path;
  private final boolean spansHosts;

  /** Whether Oriel chose the path, and so looks after the folder and removes the file. */
  private final boolean chosen;

  private final String freshSecret = Secret.nonce() + Secret.nonce();
  private @Nullable Secret carried;
  private String carriedText = freshSecret;
  private boolean keepsSecret;

  /** What this rank last read or wrote. */
  private String seen = "";

  JobFile(Path path, boolean spansHosts, boolean chosen) {
    this.path = path.toAbsolutePath();
    this.spansHosts = spansHosts;
    this.chosen = chosen;
  }

  static JobFile inFolder(Path folder, String job, boolean spansHosts) {
    // The start is for people; the digest keeps apart the jobs whose names differ elsewhere.
    String readable = job.strip().replaceAll("[^A-Za-z0-9]+", "-");
    String name =
        readable.substring(0, Math.min(readable.length(), 16))
            + "."
            + UUID.nameUUIDFromBytes(job.getBytes(UTF_8));
    return new JobFile(folder.resolve(name), spansHosts, true);
  }

  /** Until a rank has read rank 0's secret it holds one that nobody else knows. */
  @Override
  public Secret supplySecret(Map<String, String> variables) {
    carried = new Secret(freshSecret);
    return carried;
  }

  @Override
  public boolean mayLeaveHost() {
    return spansHosts;
  }

  @Override
  public void publish(InetSocketAddress address) throws IOException {
    carry(freshSecret);
    write(head(address));
  }

  @Override
  public void takeOver(InetSocketAddress address, List<InetSocketAddress> ranks)
      throws IOException {
    write(head(address) + lines(ranks));
  }

  private String head(InetSocketAddress address) throws IOException {
    var text = new StringBuilder();
    for (InetAddress each : Interfaces.standingFor(address.getAddress())) {
      text.append(each.getHostAddress()).append(' ').append(address.getPort()).append('\n');
    }
    if (carried != null) {
      text.append(SECRET).append(carriedText).append('\n');
    }
    if (chosen) {
      UserFiles.create(folder());
    }
    return text.toString();
  }

  private static String lines(List<InetSocketAddress> ranks) {
    var text = new StringBuilder();
    for (InetSocketAddress rank : ranks) {
      text.append(RANK).append(rank.getAddress().getHostAddress());
      text.append(' ').append(rank.getPort()).append('\n');
    }
    return text.toString();
  }

  @Override
  public void publishRanks(List<InetSocketAddress> ranks) {
    String text = seen.replaceAll("(?m)^" + RANK + ".*\n", "") + lines(ranks);
    try {
      if (chosen) {
        removeOld(UserFiles.create(folder().resolveSibling(RUNNING)));
        replace(copy(), text);
      } else {
        write(text);
      }
    } catch (IOException _) {
      // The job does not need the list, and an observer can still ask rank 0 for it.
    }
  }

  private static void removeOld(Path folder) {
    long limit = System.currentTimeMillis() - KEPT_FOR.toMillis();
    File[] old = folder.toFile().listFiles(file -> file.lastModified() < limit);
    for (File file : old == null ? new File[0] : old) {
      var _ = file.delete();
    }
  }

  @Override
  public void withdrawRanks() {
    if (chosen) {
      var _ = copy().toFile().delete();
    }
  }

  private Path copy() {
    return folder().resolveSibling(RUNNING).resolve(folder().relativize(path));
  }

  @Override
  public void keepSecret() {
    keepsSecret = true;
  }

  private void carry(String secret) {
    if (carried != null && !keepsSecret) {
      carriedText = secret;
      carried.replace(secret);
    }
  }

  @Override
  public boolean mayHaveJob() {
    try {
      return read().contains("\n" + RANK);
    } catch (IOException _) {
      return false;
    }
  }

  @Override
  public boolean isLost(int rank) {
    return Files.exists(Path.of(path + ".lost-" + rank));
  }

  private void write(String text) throws IOException {
    replace(path, text);
    seen = text;
  }

  private void replace(Path file, String text) throws IOException {
    Path whole = Files.createTempFile(folder(), ".oriel", null);
    try {
      Files.writeString(whole, text);
      Files.move(whole, file, StandardCopyOption.ATOMIC_MOVE);
    } finally {
      Files.deleteIfExists(whole);
    }
  }

  @Override
  public void withdraw() {
    if (chosen && !hasMoved()) {
      // A file that cannot be removed is only stale.
      var _ = path.toFile().delete();
    }
  }

  @Override
  public InetSocketAddress locate() throws IOException {
    return reachable(load().rankZero);
  }

  @Override
  public List<InetSocketAddress> locateRanks() throws IOException {
    Contents contents = load();
    InetSocketAddress rankZero;
    try {
      rankZero = reachable(contents.rankZero);
    } catch (IOException _) {
      // Rank 0 may have died, while others on its host live.
      rankZero = contents.rankZero.getFirst();
    }
    return Interfaces.seenFrom(rankZero.getAddress(), contents.ranks);
  }

  private InetSocketAddress reachable(List<InetSocketAddress> rankZero) throws IOException {
    var addresses = new ArrayList<>(rankZero.stream().map(InetSocketAddress::getAddress).toList());
    // Over loopback, each of the others will look for this rank where it found rank 0.
    if (spansHosts && Interfaces.isThisHost(addresses)) {
      addresses.addFirst(InetAddress.getLoopbackAddress());
    }
    return Interfaces.reachable(addresses, rankZero.getLast().getPort());
  }

  private record Contents(List<InetSocketAddress> rankZero, List<InetSocketAddress> ranks) {}

  /** Reads the file, and takes over the secret in it. */
  private Contents load() throws IOException {
    seen = read();
    if (chosen) {
      UserFiles.checkPrivate(folder());
    }
    var contents = new Contents(new ArrayList<>(), new ArrayList<>());
    for (String line : seen.strip().split("\n", -1)) {
      if (line.startsWith(RANK)) {
        contents.ranks.add(address(line.substring(RANK.length())));
      } else if (!line.startsWith(SECRET)) {
        contents.rankZero.add(address(line));
      } else if (carried != null) {
        UserFiles.checkPrivate(path);
        if (!chosen) {
          UserFiles.checkOwner(path);
        }
        carry(line.substring(SECRET.length()));
      }
    }
    if (contents.rankZero.isEmpty()) {
      throw new IOException(NO_ADDRESS);
    }
    return contents;
  }

  private static InetSocketAddress address(String line) throws IOException {
    try {
      String[] words = line.strip().split(" ", 2);
      return new InetSocketAddress(InetAddress.ofLiteral(words[0]), Integer.parseInt(words[1]));
    } catch (IllegalArgumentException | IndexOutOfBoundsException _) {
      // Not chained: the cause would quote the file, which may hold a secret.
      throw new IOException(NO_ADDRESS);
    }
  }

  @Override
  public boolean mayBeStale() {
    return chosen || seen.contains(SECRET);
  }

  @Override
  public boolean hasMoved() {
    try {
      return !read().equals(seen);
    } catch (IOException _) {
      return false;
    }
  }

  @Override
  public OptionalInt endedRank() {
    try {
      return OptionalInt.of(Integer.parseInt(Files.readString(Path.of(path + ".ended")).strip()));
    } catch (IOException | NumberFormatException _) {
      return OptionalInt.empty();
    }
  }

  @Override
  public String advice() {
    return chosen
        ? "; unless all hosts share the folder %s, set ORIEL_RENDEZVOUS to rank 0's HOST:PORT, and ORIEL_SECRET; to run without the launcher's other ranks, use 'oriel run' or set ORIEL_SIZE=1"
            .formatted(folder())
        : "";
  }

  private String read() throws IOException {
    try {
      if (spansHosts) {
        // NFS remembers that a name was missing until the folder is read again.
        var _ = folder().toFile().list();
      }
      return Files.readString(path, ISO_8859_1);
    } catch (NoSuchFileException e) {
      throw new IOException("rank 0 has not written the file", e);
    }
  }

  private Path folder() {
    return Objects.requireNonNullElse(path.getParent(), path);
  }

  @Override
  public String toString() {
    return "file:" + path;
  }
}
