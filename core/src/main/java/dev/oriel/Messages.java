package dev.oriel;

import java.util.Optional;

/**
 * The tagged messages of a {@link Communicator}. A message is a run of bytes and a tag that is not
 * negative. Messages from one sender that match one receive arrive in order. To send a scattered
 * layout, {@link Datatype#pack} it. A buffer is a {@link java.lang.foreign.MemorySegment} or an
 * array of any primitive type but {@code boolean}.
 *
 * <p>An interrupt ends a {@link #send} or {@link #receive} only if that has had no effect, so it
 * can be made again. Otherwise the call finishes, and the thread keeps its interrupt status.
 *
 * <p>Only Oriel implements this interface, so later releases may add methods.
 */
public interface Messages {
  /** As a source: a message from any rank matches. */
  int ANY_SOURCE = -1;

  /** As a tag: a message with any tag matches. */
  int ANY_TAG = -1;

  /**
   * Sends a message, and returns once {@code data} is free. A large one waits for its receiver. If
   * this throws, no receive gets the message.
   */
  void send(int destination, int tag, Object data);

  /**
   * As {@link #send}, but returns only once a receive has matched the message. If it is interrupted
   * after a probe has reported the message, it throws {@linkplain RmaException#isInDoubt in doubt}.
   */
  void ssend(int destination, int tag, Object data);

  /** Waits for a message. One that is longer than the buffer is {@link ErrorClass#TRUNCATE}. */
  Status receive(int source, int tag, Object buffer);

  /**
   * Starts a {@link #send}, and never waits for the receiver. Leave {@code data} unchanged until
   * the request is complete.
   */
  Request isend(int destination, int tag, Object data);

  /** As {@link #isend}, for an {@link #ssend}. */
  Request issend(int destination, int tag, Object data);

  /** Starts a {@link #receive}. Leave the buffer alone until the request is complete. */
  Request ireceive(int source, int tag, Object buffer);

  /**
   * Waits for a matching message and returns its envelope, without receiving it. The sender can
   * then no longer withdraw it.
   */
  Status probe(int source, int tag);

  /** Returns the envelope of a matching message if one has arrived, without receiving it. */
  Optional<Status> iprobe(int source, int tag);

  /** As {@link #probe}, and keeps the message for the caller: no other receive can get it. */
  Message mprobe(int source, int tag);

  /** As {@link #mprobe} if a matching message has arrived, without waiting. */
  Optional<Message> improbe(int source, int tag);
}
