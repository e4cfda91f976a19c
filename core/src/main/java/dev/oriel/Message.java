package dev.oriel;

/**
 * A message that {@link Messages#mprobe} has taken out of matching, so that no other receive can
 * get it. Receive it once.
 *
 * <p>Only Oriel implements this interface, so later releases may add methods.
 */
public interface Message {
  /** Returns the message's envelope. */
  Status status();

  /** As {@link Messages#receive}, for this message. A second receive is REQUEST. */
  Status receive(Object buffer);

  /** Starts a {@link #receive}. Leave the buffer alone until the request is complete. */
  Request ireceive(Object buffer);
}
