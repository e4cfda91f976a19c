package dev.oriel.target;

import dev.oriel.layout.Layout;
import dev.oriel.wire.Fault;
import dev.oriel.wire.Frame;
import dev.oriel.wire.Limits;
import dev.oriel.wire.PeerIds;
import java.util.List;

/** A handle of a rank or of a client, at one part. It is listed both there and with its peer's. */
final class Guest {
  final int context;
  final Exposure exposure;
  final boolean readOnly;
  private final Guests owner;
  private final OriginSession session;
  private final Layouts layouts;

  Guest(Guests owner, int context, Exposure exposure, boolean readOnly) {
    this.owner = owner;
    this.context = context;
    this.exposure = exposure;
    this.readOnly = readOnly;
    layouts =
        new Layouts(
            isClient() ? Limits.CLIENT_LAYOUT_NODES : Layout.MAX_NODES,
            owner.policy::onLayoutBytes);
    session = new OriginSession(exposure, owner.peer, context - Frame.GUEST, true, layouts);
  }

  /** Frees what some handles held or waited for, and forgets them. */
  static void expel(List<Guest> guests, Fault fault) {
    guests.forEach(guest -> guest.session.poisonIfTorn(fault));
    for (Guest guest : guests) {
      guest.session.release();
      guest.remove();
    }
  }

  int peer() {
    return owner.peer;
  }

  boolean isClient() {
    return PeerIds.isOutsider(owner.peer);
  }

  OriginSession session() {
    return session;
  }

  void remove() {
    layouts.clear();
    exposure.guests.remove(this);
    owner.forget(this);
  }
}
