package dev.oriel.spi;

import java.io.IOException;
import java.util.List;

/**
 * Lets a thread of the program sleep on a network's links itself. What it waits for then wakes one
 * thread, where through the agent it would wake two. One thread uses it at a time.
 */
public interface LinkSelector {
  /** Has {@link #select} end when a link can be read, or be written if it is watched for that. */
  void add(Link link) throws IOException;

  /**
   * Sleeps until a link is ready, {@link #wake} or an interrupt, and for so long at most. Adds the
   * ready links to a list. The caller does not hold its host's lock.
   */
  void select(List<Link> ready, long millis) throws IOException;

  /** Ends the current or the next sleep. Any thread may call this. */
  void wake();

  /** Removes all links, since the kernel spends time on each packet for a link that is added. */
  void clear();
}
