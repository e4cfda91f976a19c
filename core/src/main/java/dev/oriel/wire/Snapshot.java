package dev.oriel.wire;

import java.net.InetSocketAddress;
import java.util.List;

/** What a rank tells an observer: the message of snapshot.proto, which documents each part. */
public record Snapshot(
    String job,
    int size,
    int rank,
    long pid,
    Phase phase,
    long clockNanos,
    long operations,
    long bytes,
    List<Link> links,
    List<Control.Failed> absences,
    List<Part> parts,
    List<InetSocketAddress> endpoints,
    List<Control.Failed> stopped,
    Service service) {

  public enum Phase {
    JOINING,
    RUNNING,
    LEFT
  }

  public record Link(int rank, String transport) {}

  public record Lock(int rank, boolean exclusive, long sinceNanos, boolean byHandle, int client) {}

  public record Service(String address, List<Client> clients) {
    public static final Service NONE = new Service("", List.of());
  }

  public record Client(int number, String address, boolean encrypted, int handles) {}

  public record Part(
      int firstRank,
      int firstContext,
      String name,
      int members,
      long bytes,
      List<Lock> holders,
      List<Lock> waiters) {}
}
