package dev.oriel.service;

import dev.oriel.ErrorClass;
import dev.oriel.Info;
import dev.oriel.RmaException;
import dev.oriel.bootstrap.AddressBook;
import dev.oriel.membership.Membership;
import dev.oriel.target.Exposure;
import dev.oriel.window.WindowState;
import dev.oriel.wire.Control;
import dev.oriel.wire.Fault;
import dev.oriel.wire.ProtocolViolation;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The windows that this rank has published, and where their parts' owners listen. */
public final class Publications {
  /** So many parts fit in one frame, beside the largest info. */
  private static final int PLACES_PER_LISTING = 128;

  private static final int MAX_ABSENCE_CHARS = 80;
  private static final InetAddress OWN_HOST = new InetSocketAddress(0).getAddress();

  record Publication(WindowState window, String name, Info info, boolean readOnly) {}

  private final AddressBook addressBook;
  private final Membership membership;

  /** Those whose names are taken. A call that is still under way may yet fail. */
  private final List<Publication> reserved = new ArrayList<>();

  /** By this rank's id. A window is here before its name leads to it, at this rank or any other. */
  private final Map<Integer, Publication> byContext = new LinkedHashMap<>();

  private final Map<String, Publication> byName = new HashMap<>();
  private final Map<Integer, InetSocketAddress> addresses = new HashMap<>();

  public Publications(AddressBook addressBook, Membership membership) {
    this.addressBook = addressBook;
    this.membership = membership;
  }

  /** Reserves a name, or throws. A window that has ended here gives its name up to a new one. */
  void reserve(Publication added) {
    WindowState window = added.window;
    for (Publication other : reserved) {
      if (other.window.equals(window)) {
        throw new RmaException(
            ErrorClass.NAME, "it is already published as \"" + other.name + "\"");
      } else if (other.name.equals(added.name) && !other.window.origin.hasEnded()) {
        throw new RmaException(
            ErrorClass.NAME, "another window is published as \"" + other.name + "\"");
      }
    }
    reserved.add(added);
    window.onRelease(() -> remove(added));
  }

  /** Lets handles attach to a window, once all of its ranks have agreed on the terms. */
  void open(Publication publication) {
    publication.window.origin.checkLive();
    byContext.put(publication.window.team.ownContext(), publication);
  }

  /** Lets clients find a window, once all of its ranks have opened it. */
  void show(Publication publication) {
    publication.window.origin.checkLive();
    byName.put(publication.name, publication);
  }

  /** Undoes a call that has failed, however far it got. */
  void withdraw(Publication publication) {
    if (remove(publication)) {
      publication.window.exposure.evictClients();
    }
  }

  /** Returns whether it was open to handles. */
  @SuppressWarnings("ReferenceEquality")
  private boolean remove(Publication publication) {
    // By identity, since a second call with equal arguments must not withdraw the first's.
    reserved.removeIf(each -> each == publication);
    byName.values().removeIf(each -> each == publication);
    return byContext.values().removeIf(each -> each == publication);
  }

  boolean hasAll(Set<String> names) {
    return reserved.stream().map(Publication::name).toList().containsAll(names);
  }

  void setAddress(int peer, InetSocketAddress address) {
    addresses.put(peer, address);
  }

  /** Returns the name under which a window is published, or the empty string. */
  public String nameOf(WindowState window) {
    Publication publication = byContext.get(window.team.ownContext());
    return publication == null ? "" : publication.name;
  }

  List<Exposure> exposures() {
    return byContext.values().stream().map(each -> each.window.exposure).toList();
  }

  /** Returns the part that a client asks for, or null if it is not published. */
  @Nullable Exposure find(Control.Attach request) {
    Publication publication = byContext.get(request.context());
    if (publication != null && publication.readOnly && !request.readOnly()) {
      throw new ProtocolViolation("it asked to write to a window that is published read-only");
    }
    return publication == null ? null : publication.window.exposure;
  }

  Control answer(Control.Lookup question) {
    Publication found = byName.get(question.name());
    if (found == null) {
      return new Control.Refused(
          new Fault(ErrorClass.NAME, "no window is published under that name"), true);
    }
    WindowState window = found.window;
    int size = window.team.size();
    int first = Math.clamp(question.firstPart(), 0, size);
    return new Control.Listing(
        size,
        window.team.ownContext(),
        addressBook.token(),
        window.origin.isDynamic(),
        found.readOnly,
        first == 0 ? found.info : Info.EMPTY,
        IntStream.range(first, Math.min(size, first + PLACES_PER_LISTING))
            .mapToObj(part -> place(window, part))
            .toList());
  }

  private Control.Place place(WindowState window, int part) {
    int peer = window.team.worldRank(part);
    InetSocketAddress bound = addresses.get(peer);
    Fault failure = membership.failure(peer);
    String absence =
        failure != null ? failure.reason() : bound == null ? "it does not listen for clients" : "";
    return new Control.Place(
        bound == null ? new InetSocketAddress(0) : reachable(peer, bound),
        addressBook.member(peer).token(),
        window.team.context(part),
        window.byteSize(part),
        window.unit(part),
        absence.substring(0, Math.min(absence.length(), MAX_ABSENCE_CHARS)));
  }

  /** A rank that listens everywhere is found where the other ranks find it. */
  private InetSocketAddress reachable(int peer, InetSocketAddress bound) {
    if (!bound.getAddress().isAnyLocalAddress()) {
      return bound;
    }
    return new InetSocketAddress(
        addressBook.isOnOwnHost(peer) ? OWN_HOST : addressBook.tcpEndpoint(peer).getAddress(),
        bound.getPort());
  }
}
