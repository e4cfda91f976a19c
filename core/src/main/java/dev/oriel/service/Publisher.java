package dev.oriel.service;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.oriel.ErrorClass;
import dev.oriel.Info;
import dev.oriel.RmaException;
import dev.oriel.collective.Collective;
import dev.oriel.config.HostPort;
import dev.oriel.progress.Engine;
import dev.oriel.support.Checks;
import dev.oriel.window.WindowState;
import dev.oriel.wire.Snapshot;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The collective call that publishes a window. It succeeds on all of its ranks, or on none. */
public record Publisher(Engine engine, Publications publications, @Nullable ClientPort port) {
  private static final int MAX_INFO_BYTES = 16 << 10;

  /** What each rank tells the others: its error, its arguments, and its port and host. */
  private static final int FIELDS = 5;

  public Optional<String> address() {
    return engine.get(
        () ->
            Optional.ofNullable(port)
                .flatMap(ClientPort::address)
                .map(at -> HostPort.of(at).toString()));
  }

  /** Describes the clients to an observer. The caller holds the engine lock. */
  public Snapshot.Service describe() {
    return port == null ? Snapshot.Service.NONE : port.describe();
  }

  public void publish(WindowState window, String name, Info info, boolean readOnly) {
    var publication = new Publications.Publication(window, name, info, readOnly);
    RmaException own = null;
    try {
      check(publication);
      engine.locked(() -> publications.reserve(publication));
      if (port != null) {
        port.listenIfDue();
      }
    } catch (RmaException e) {
      own = e;
    }
    try {
      long[] all = window.sequence.allGather(Collective.PUBLISH, report(publication, own));
      if (own != null) {
        throw own;
      }
      checkOthers(all, window.team.rank());
      engine.locked(() -> open(publication, all));
      // A client that finds the window at one rank may turn to any other at once.
      window.sequence.allGather(Collective.PUBLISH, 0);
      engine.locked(() -> show(publication));
      // Once the call returns anywhere, a client finds the window through any rank.
      window.sequence.allGather(Collective.PUBLISH, 0);
    } catch (RmaException e) {
      engine.locked(() -> publications.withdraw(publication));
      throw e;
    }
  }

  private static void check(Publications.Publication publication) {
    Checks.publishedName(publication.name());
    long bytes = 0;
    for (var pair :
        Checks.given(publication.info(), ErrorClass.INFO, "info object").asMap().entrySet()) {
      bytes += Long.BYTES + (pair.getKey() + pair.getValue()).getBytes(UTF_8).length;
    }
    if (bytes > MAX_INFO_BYTES) {
      throw new RmaException(
          ErrorClass.INFO,
          "the info takes %d bytes, and at most %d can be published"
              .formatted(bytes, MAX_INFO_BYTES));
    }
    publication.window().origin.checkLocksAllowed();
  }

  @SuppressWarnings("EnumOrdinal") // All ranks run one release.
  private long[] report(Publications.Publication publication, @Nullable RmaException error) {
    if (error != null) {
      return new long[] {1 + error.errorClass().ordinal(), 0, 0, 0, 0};
    }
    long arguments =
        publication
            .name()
            .chars()
            .asLongStream()
            .reduce(publication.readOnly() ? 1 : 2, (hash, c) -> (hash ^ c) * 0x100000001B3L);
    InetSocketAddress at = port == null ? null : engine.get(port::address).orElse(null);
    var host = ByteBuffer.allocate(16);
    if (at != null) {
      byte[] bytes = at.getAddress().getAddress();
      // An IPv4 address travels in its IPv6 form.
      host.putShort(10, (short) -1).put(16 - bytes.length, bytes);
    }
    return new long[] {
      0, arguments, at == null ? 0 : at.getPort(), host.getLong(0), host.getLong(8)
    };
  }

  @SuppressWarnings("EnumOrdinal") // All ranks run one release.
  private static void checkOthers(long[] all, int self) {
    for (int at = 0; at < all.length; at += FIELDS) {
      if (all[at] != 0) {
        throw new RmaException(
            ErrorClass.values()[(int) all[at] - 1], "the call failed on rank " + at / FIELDS);
      }
    }
    for (int at = 0; at < all.length; at += FIELDS) {
      if (all[at + 1] != all[self * FIELDS + 1]) {
        throw new RmaException(
            ErrorClass.NOT_SAME,
            "rank " + at / FIELDS + " gave another name, or differs on whether it is read-only");
      }
    }
  }

  private void open(Publications.Publication publication, long[] all) {
    publications.open(publication);
    for (int at = 0; at < all.length; at += FIELDS) {
      if (all[at + 2] != 0) {
        publications.setAddress(
            publication.window().team.worldRank(at / FIELDS),
            new InetSocketAddress(host(all[at + 3], all[at + 4]), (int) all[at + 2]));
      }
    }
  }

  private void show(Publications.Publication publication) {
    publications.show(publication);
    if (port != null) {
      port.onPublished();
    }
  }

  private static InetAddress host(long high, long low) {
    try {
      return InetAddress.getByAddress(ByteBuffer.allocate(16).putLong(high).putLong(low).array());
    } catch (UnknownHostException e) {
      throw new AssertionError("16 bytes are an address", e);
    }
  }
}
