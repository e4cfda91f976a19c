package dev.oriel.facade;

import dev.oriel.ErrorClass;
import dev.oriel.Info;
import dev.oriel.Window;
import dev.oriel.support.Checks;
import dev.oriel.support.Failures;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** One rank's live windows and its hints, by integer handle (W11). */
public final class Handles {
  private final Map<Integer, WindowImpl> windows = new LinkedHashMap<>();

  /** Hints are values and are never freed, so equal ones share a handle. */
  private final Map<Info, Integer> infoHandles = new HashMap<>();

  private final List<Info> infos = new ArrayList<>();

  public synchronized Optional<Window> window(int handle) {
    return Optional.ofNullable(windows.get(handle)).map(WindowImpl::facade);
  }

  public synchronized int of(Info info) {
    Checks.given(info, ErrorClass.INFO, "info object");

    if (infoHandles.putIfAbsent(info, infos.size() + 1) == null) {
      infos.add(info);
    }
    return infoHandles.getOrDefault(info, 0);
  }

  public synchronized Optional<Info> info(int handle) {
    return handle < 1 || handle > infos.size()
        ? Optional.empty()
        : Optional.of(infos.get(handle - 1));
  }

  /** Closes the windows, the newest first. */
  public void closeAll(Failures failures) {
    windows().reversed().forEach(window -> failures.collect(window::close));
  }

  private synchronized List<WindowImpl> windows() {
    return List.copyOf(windows.values());
  }

  synchronized void add(int handle, WindowImpl window) {
    windows.put(handle, window);
  }

  synchronized void remove(int handle) {
    windows.remove(handle);
  }
}
