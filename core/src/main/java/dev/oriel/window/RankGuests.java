package dev.oriel.window;

import dev.oriel.progress.ContextHandler;
import dev.oriel.progress.Contexts;
import dev.oriel.target.Exposure;
import dev.oriel.target.Guests;
import dev.oriel.target.Target;
import dev.oriel.wire.Control;
import dev.oriel.wire.PeerTable;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** Takes the frames of ranks' handles. A rank may open any window of which it is a member. */
public final class RankGuests implements ContextHandler {
  private final Contexts contexts;
  private final Target target;
  private final PeerTable<Guests> byPeer = new PeerTable<>();

  public RankGuests(Contexts contexts, Target target) {
    this.contexts = contexts;
    this.target = target;
  }

  @Override
  public boolean onFrame(int peer, long head, long offset, MemorySegment body, long at) {
    return of(peer).onData(head, offset, body, at);
  }

  @Override
  public @Nullable MemorySegment landing(int peer, long head, long offset) {
    return of(peer).landing(head, offset);
  }

  @Override
  public void landed(int peer, long head, int bytes) {
    of(peer).landed(head, bytes);
  }

  @Override
  public boolean onControl(int peer, Control control, long head, MemorySegment body, long at) {
    return of(peer).onControl(control, head, body, at);
  }

  private Guests of(int peer) {
    Guests guests = byPeer.get(peer);
    return guests != null
        ? guests
        : byPeer.add(peer, new Guests(target, peer, request -> find(peer, request.context())));
  }

  private @Nullable Exposure find(int peer, int context) {
    return contexts.get(context) instanceof WindowFrames frames
            && frames.window().team.group().rankOf(peer).isPresent()
        ? frames.window().exposure
        : null;
  }
}
