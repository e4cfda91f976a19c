package dev.oriel.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.util.HexFormat;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/** The job's secret, which is proved and never sent or printed. */
public final class Secret {
  private static final String ALGORITHM = "HmacSHA256";
  private static final SecureRandom RANDOM = new SecureRandom();

  private volatile SecretKeySpec key;
  private final boolean local;

  Secret(String text) {
    this(text, false);
  }

  Secret(String text, boolean local) {
    this.key = keyOf(text);
    this.local = local;
  }

  /** Takes over the secret that rank 0 made up, while this rank is still joining. */
  void replace(String text) {
    key = keyOf(text);
  }

  private static SecretKeySpec keyOf(String text) {
    return new SecretKeySpec(("oriel:" + text).getBytes(UTF_8), ALGORITHM);
  }

  /** Returns 16 random bytes in hexadecimal. */
  public static String nonce() {
    byte[] bytes = new byte[16];
    RANDOM.nextBytes(bytes);
    return HexFormat.of().formatHex(bytes);
  }

  /** Returns whether only this host is sure to know it, which confines the job to loopback. */
  public boolean isLocal() {
    return local;
  }

  /** Returns a proof of the secret that holds for this statement alone. */
  public String prove(String statement) {
    try {
      Mac mac = Mac.getInstance(ALGORITHM);
      mac.init(key);
      return HexFormat.of().formatHex(mac.doFinal(statement.getBytes(UTF_8)));
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("this JDK lacks " + ALGORITHM, e);
    }
  }

  public boolean accepts(String proof, String statement) {
    return MessageDigest.isEqual(proof.getBytes(UTF_8), prove(statement).getBytes(UTF_8));
  }

  @Override
  public String toString() {
    return "(hidden)";
  }
}
