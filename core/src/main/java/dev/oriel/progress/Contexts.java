package dev.oriel.progress;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One rank's windows and communicators, by the ids that frames carry. An id is never reused. */
public final class Contexts {
  /** The context of messages about the job as a whole. */
  public static final int JOB = 0;

  public static final int WORLD = 1;
  public static final int SELF = 2;

  private final Map<Integer, ContextHandler> handlers = new LinkedHashMap<>();
  private int lastId = SELF;

  /** The context of the last frame, which is nearly always that of the next. */
  private @Nullable ContextHandler recent;

  private int recentId;

  public int newId() {
    if (lastId == Integer.MAX_VALUE) {
      throw new RmaException(
          ErrorClass.OTHER, "this rank has used up its ids for windows and communicators");
    }
    return ++lastId;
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
      recent = handlers.get(id);
      recentId = id;
    }
    return recent;
  }

  /** Returns a copy, since a handler may remove itself. */
  public List<ContextHandler> all() {
    return List.copyOf(handlers.values());
  }
}
