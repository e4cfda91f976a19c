package dev.oriel.target;

import dev.oriel.ErrorClass;
import dev.oriel.Op;
import dev.oriel.wire.Control;
import dev.oriel.wire.Control.Simple;
import dev.oriel.wire.Fault;
import dev.oriel.wire.Frame;
import dev.oriel.wire.PeerIds;
import dev.oriel.wire.ProtocolViolation;
import java.lang.foreign.MemorySegment;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One peer's handles at this rank. It lets through only the frames that a handle may send, and
 * drops those of a handle that has been evicted, which cannot know that yet.
 */
public final class Guests {
  /** What the peer may open, and how much it may make this rank hold. */
  public interface Policy {
    /** Returns the part that a new handle is for, or null if the peer has no such window. */
    @Nullable Exposure find(Control.Attach request);

    /** Counts a new handle, or returns why there is no room for it. */
    default @Nullable Fault onAttach() {
      return null;
    }

    default void onDetach() {}

    /** Learns how the memory for the peer's layouts grows or shrinks. */
    default void onLayoutBytes(long change) {}
  }

  static final Fault NO_WINDOW =
      new Fault(ErrorClass.WIN, "the ranks have freed or closed the window");
  private static final Fault CLOSED = new Fault(ErrorClass.WIN, "its handle was closed");

  final int peer;
  final Policy policy;
  private final Target target;

  /** The peer chooses the keys, so this must stay fast when they collide. */
  private final Map<Integer, Guest> byContext = new HashMap<>();

  /** The handle of the last frame, which is nearly always that of the next. */
  private @Nullable Guest recent;

  public Guests(Target target, int peer, Policy policy) {
    this.target = target;
    this.peer = peer;
    this.policy = policy;
  }

  /** Takes any frame but a control frame, or returns false if it must be offered again. */
  public boolean onData(long head, long offset, MemorySegment body, long at) {
    int kind = Frame.kind(head);
    if (kind < Frame.TRANSACTION && kind != Frame.LAYOUT) {
      throw new ProtocolViolation("a handle sent a frame of kind " + kind);
    }
    Guest guest = guestOf(head);
    if (guest != null && guest.readOnly && writes(head)) {
      throw new ProtocolViolation("it tried to write through a read-only handle");
    }
    return guest == null || guest.session().onData(head, offset, body, at);
  }

  private @Nullable Guest guestOf(long head) {
    if (recent == null || recent.context != Frame.context(head)) {
      recent = byContext.get(Frame.context(head));
    }
    return recent;
  }

  private static boolean writes(long head) {
    return switch (Frame.action(head)) {
      case Frame.GET, Frame.LAYOUT -> false;
      case Frame.FETCH, Frame.TRANSACTION -> Frame.op(head) != Op.NO_OP;
      default -> true;
    };
  }

  /** Returns where a put's payload can be read to directly. */
  public @Nullable MemorySegment landing(long head, long offset) {
    Guest guest = guestOf(head);
    return guest == null || guest.readOnly || Frame.kind(head) != Frame.PUT
        ? null
        : guest.session().landing(offset, Frame.length(head));
  }

  public void landed(long head, int bytes) {
    Guest guest = guestOf(head);
    if (guest != null) {
      guest.session().landed(bytes);
    }
  }

  /** Takes a control frame and its message, or returns false if they must be offered again. */
  public boolean onControl(Control control, long head, MemorySegment body, long at) {
    int context = Frame.context(head);
    Guest guest = guestOf(head);
    if (control instanceof Control.Attach request && guest == null) {
      attach(context, request);
    } else if (!isAllowed(control, guest != null && guest.readOnly)) {
      String what =
          control instanceof Simple ? control.toString() : control.getClass().getSimpleName();
      throw new ProtocolViolation("it sent " + what + ", which that handle may not");
    } else if (guest == null) {
      return true;
    } else if (control == Simple.ENDED) {
      Guest.expel(List.of(guest), CLOSED);
    } else if (control == Simple.INQUIRE && PeerIds.isOutsider(peer)) {
      // Who they are is no business of a client's, and to list them all takes time.
      LockQueue locks = guest.exposure.locks;
      guest.session().send(new Control.Report("it has a queue of " + locks.waiters().size()));
    } else {
      return guest.session().onControl(control, head, body, at);
    }
    return true;
  }

  private static boolean isAllowed(Control control, boolean readOnly) {
    if (!(control instanceof Simple message)) {
      return control instanceof Control.Precheck;
    }
    return switch (message) {
      case LOCK_SHARED, UNLOCK, FLUSH, CANCEL, INQUIRE, ENDED -> true;
      case LOCK_EXCLUSIVE, LOCK_RECOVERY, UNLOCK_REPAIRED, BEGIN_WRITE, END_WRITE, POISON, NUDGE ->
          !readOnly;
      default -> false;
    };
  }

  private void attach(int context, Control.Attach request) {
    Exposure exposure = policy.find(request);
    Fault refusal = exposure == null ? NO_WINDOW : policy.onAttach();
    if (refusal != null) {
      target.peers.outbox(peer).send(context - Frame.GUEST, new Control.Evicted(refusal));
    } else if (exposure != null) {
      var guest = new Guest(this, context, exposure, request.readOnly());
      byContext.put(context, guest);
      exposure.guests.add(guest);
    }
  }

  /** Frees all that a client held or waited for, once its link is closed. */
  public void expelAll(Fault fault) {
    Guest.expel(List.copyOf(byContext.values()), fault);
    target.forget(peer);
  }

  void forget(Guest guest) {
    byContext.remove(guest.context);
    recent = null;
    policy.onDetach();
  }
}
