package dev.oriel.fuzz;

import java.util.Arrays;

/** Reads a fuzzer's input as a series of decisions. Past its end, every byte is zero. */
public final class Choices {
  private final byte[] input;
  private int at;

  public Choices(byte[] input) {
    this.input = input;
  }

  public boolean hasMore() {
    return at < input.length;
  }

  /** Returns a number from 0 up to a bound of at most 256. */
  public int below(int bound) {
    return (hasMore() ? input[at++] & 0xFF : 0) % bound;
  }

  public <T> T among(T[] values) {
    return values[below(values.length)];
  }

  /** Returns any number, and small ones for few bytes. */
  public long number() {
    int first = below(256);
    long number = first < 160 ? first : 0;
    for (int bytes = first < 160 ? 0 : first < 224 ? 2 : first < 240 ? 3 : 8; bytes > 0; bytes--) {
      number = number << 8 | below(256);
    }
    return number;
  }

  /** Returns up to 255 bytes. */
  public byte[] bytes() {
    int length = below(256);
    int from = at;
    at = Math.min(input.length, at + length);
    return Arrays.copyOfRange(input, from, at);
  }
}
