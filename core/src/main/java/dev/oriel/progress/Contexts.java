package dev.oriel.progress;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.wire.Frame;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One rank's windows, communicators and handles, by the ids that frames carry. */
public final class Contexts {
  /** The context of messages about the job as a whole. */
  public static final int JOB = 0;

  public static final int WORLD = 1;
  public static final int SELF = 2;

  /** Stands for every id under which others' handles address this rank. */
  public static final int GUESTS = Frame.GUEST;

  private static final int FIRST_HANDLE = GUESTS / 2;

  private final Map<Integer, ContextHandler> handlers = new LinkedHashMap<>();
  private int lastId = SELF;
  private int lastHandleId = GUESTS - 1;

  /** The context of the last frame, which is nearly always that of the next. */
  private @Nullable ContextHandler recent;

  private int recentId;

  /** Returns an id that has never been used. */
  public int newId() {
    if (lastId == FIRST_HANDLE - 1) {
      throw new RmaException(
          ErrorClass.OTHER, "this rank has used up its ids for windows and communicators");
    }
    return ++lastId;
  }

  /** A program may open handles without end, so their ids do come round, after half a billion. */
  public int newHandleId() {
    do {
      lastHandleId = lastHandleId == GUESTS - 1 ? FIRST_HANDLE : lastHandleId + 1;
    } while (handlers.containsKey(lastHandleId));
    return lastHandleId;
  }

  public void add(int id, ContextHandler handler) {
    handlers.put(id, handler);
  }

  public void remove(int id) {
    handlers.remove(id);
    recent = null;
  }

  public @Nullable ContextHandler get(int id) {
    if (recent == null || recentId != id) {
      recent = handlers.get(Math.min(id, GUESTS));
      recentId = id;
    }
    return recent;
  }

  /** Returns a copy, since a handler may remove itself. */
  public List<ContextHandler> all() {
    return List.copyOf(handlers.values());
  }
}
