package dev.oriel;

/**
 * The envelope of a tagged message.
 *
 * @param source the sender's rank in the communicator
 * @param tag the sender's tag
 * @param byteSize the length of the message
 */
public record Status(int source, int tag, long byteSize) {}
