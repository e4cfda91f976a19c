package dev.oriel.config;

import dev.oriel.wire.Handshake;

/** Lets a test play a rank that knows a secret. */
public final class Proofs {
  private Proofs() {}

  public static Handshake.Proof of(
      String secret, boolean dialer, Handshake.Hello hello, String challenge) {
    return new Handshake.Proof(new Secret(secret).prove(hello.statement(dialer, challenge, "")));
  }
}
