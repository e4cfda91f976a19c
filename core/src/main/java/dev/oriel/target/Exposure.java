package dev.oriel.target;

import dev.oriel.ErrorClass;
import dev.oriel.memory.Part;
import dev.oriel.memory.Regions;
import dev.oriel.wire.Fault;
import dev.oriel.wire.Team;
import java.lang.foreign.MemorySegment;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** This rank's part of one window, as others reach it. */
public final class Exposure {
  final Target target;
  final Team team;
  final Part part;
  final LockQueue locks;

  /** Null unless the window is dynamic. */
  final @Nullable Regions regions;

  /** Whether every origin may operate, as it may from one fence to the next. */
  boolean fenced;

  @Nullable Fault withdrawn;

  private final @Nullable Visit[] visits;

  public Exposure(Target target, Team team, Part part, boolean dynamic) {
    this.target = target;
    this.team = team;
    this.part = part;
    this.locks = new LockQueue(part.lockWord());
    this.regions = dynamic ? new Regions() : null;
    this.visits = new Visit[team.size()];
  }

  public Visit visit(int origin) {
    Visit visit = visits[origin];
    if (visit == null) {
      visit = new Visit(this, origin);
      visits[origin] = visit;
    }
    return visit;
  }

  public void setFenced(boolean open) {
    fenced = open;
  }

  public long attach(MemorySegment region) {
    return regions().attach(region);
  }

  public void detach(MemorySegment region) {
    regions().detach(region);
    forEach(Visit::returnBorrowed);
  }

  /** Stops touching the memory, at once and for good. Locks are still granted. */
  public void withdraw() {
    withdrawn =
        new Fault(
            ErrorClass.RMA_RANGE,
            "rank %d has closed the window and withdrawn its memory; to keep it exposed until every rank is done, call free()"
                .formatted(team.rank()));
    if (regions != null) {
      regions.clear();
    }
    forEach(Visit::returnBorrowed);
  }

  /** Forgets every origin, before the memory is released. */
  public void end() {
    withdraw();
    forEach(Visit::discard);
  }

  /** Frees whatever an origin that has been cut off held or waited for. */
  public void onFailed(int origin) {
    Visit visit = visits[origin];
    if (visit != null) {
      visit.expel();
    }
  }

  private Regions regions() {
    if (regions == null) {
      throw new Fault(ErrorClass.RMA_FLAVOR, "the window is not dynamic").exception();
    }
    return regions;
  }

  private void forEach(Consumer<Visit> action) {
    for (Visit visit : visits) {
      if (visit != null) {
        action.accept(visit);
      }
    }
  }
}
