package dev.oriel.transport.rdma;

import dev.oriel.spi.Host;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.util.Arrays;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.Set;

/**
 * What a caller must show before it gets a queue pair. Some drivers cannot switch a queue pair's
 * remote access off, and keys are short enough to guess.
 *
 * <p>A listener issues a random ticket, which the ranks learn with its address over their
 * authenticated links. A token is a nonce, and a proof of the job's secret for that nonce and that
 * ticket. So it is good at one listener, once.
 */
final class Tokens {
  private static final int NONCE_BYTES = 16;

  /** InfiniBand carries 56 bytes of private data. */
  private static final int TOKEN_BYTES = 48;

  private static final HexFormat HEX = HexFormat.of();
  private static final SecureRandom RANDOM = new SecureRandom();

  final String ticket = HEX.formatHex(nonce());

  private final Host host;
  private final Set<String> used = new HashSet<>();

  Tokens(Host host) {
    this.host = host;
  }

  /** Returns a token for another rank's listener. */
  byte[] make(String othersTicket) {
    return token(othersTicket, HEX.formatHex(nonce()));
  }

  /** Returns whether a request's private data starts with an unused token, and uses it up. */
  boolean redeem(byte[] privateData) {
    byte[] shown = Arrays.copyOf(privateData, TOKEN_BYTES);
    String nonce = HEX.formatHex(shown, 0, NONCE_BYTES);
    return MessageDigest.isEqual(shown, token(ticket, nonce)) && used.add(nonce);
  }

  private byte[] token(String listener, String nonce) {
    return Arrays.copyOf(HEX.parseHex(nonce + host.prove(listener + " " + nonce)), TOKEN_BYTES);
  }

  private static byte[] nonce() {
    byte[] bytes = new byte[NONCE_BYTES];
    RANDOM.nextBytes(bytes);
    return bytes;
  }
}
