package dev.oriel.runtime;

import dev.oriel.Encryption;
import dev.oriel.fuzz.Allocation;
import dev.oriel.fuzz.Choices;
import dev.oriel.wire.Frame;
import dev.oriel.wire.Handshake;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;

/**
 * Plays the other end of each kind of handshake as the input says. Nothing may be thrown, and an
 * end that has not used the secret must get nowhere.
 */
public final class HandshakeFuzzing {
  private final Choices choices;
  private final LoneRank rank;
  private final Caller caller;
  private boolean usedSecret;

  private HandshakeFuzzing(byte[] input) {
    choices = new Choices(input);
    int role = choices.below(4);
    rank = role == 0 ? new LoneRank(1) : Caller.rankZero(role == 1 ? 2 : 3);
    caller =
        switch (role) {
          case 0 -> Caller.reportedTo(rank);
          case 1, 2 -> Caller.dialling(rank);
          default -> Caller.dialledBy(rank);
        };
  }

  public static void fuzzerTestOneInput(byte[] input) {
    Allocation.assertBelow(
        (2 << 20) + 1024L * input.length, () -> new HandshakeFuzzing(input).run());
  }

  private void run() {
    boolean wasComplete = rank.node.addressBook.isComplete();
    while (choices.hasMore() && !caller.link.closed && !caller.isHandedOver()) {
      step();
      rank.serve(caller.link);
    }
    if (!usedSecret
        && (caller.isHandedOver()
            || caller.snapshot.size() > 0
            || rank.node.engine.isStopped()
            || rank.node.report.isAdmitted()
            || rank.node.addressBook.isComplete() != wasComplete
            || caller.heard.stream().anyMatch(Handshake.Directory.class::isInstance))) {
      throw new AssertionError("a stranger got somewhere, and heard " + caller.heard);
    }
    if (caller.snapshot.size() > 0
        && (!caller.link.closed || rank.node.addressBook.isComplete() != wasComplete)) {
      throw new AssertionError("an observer did more than look, and heard " + caller.heard);
    }
  }

  private void step() {
    switch (choices.below(12)) {
      case 0 -> caller.link.feed(choices.bytes());
      case 1 -> caller.link.feedControl(0, choices.bytes());
      case 2 -> caller.link.readBytes = 1 + choices.below(256);
      case 3 -> {
        int who = choices.below(8);
        caller.say(who < 5 ? Caller.hello(1, who % 2 == 0) : Caller.observing(who - 6));
      }
      case 4 ->
          caller.say(
              new Handshake.Hello(
                  Frame.PROTOCOL_VERSION + choices.below(2),
                  LoneRank.JOB.repeat(choices.below(3)),
                  (int) choices.number(),
                  (int) choices.number(),
                  (int) choices.number(),
                  choices.among(Handshake.Purpose.values()),
                  0,
                  hex(),
                  Encryption.AUTO));
      case 5 -> {
        String nonce = hex();
        caller.say(
            nonce.isEmpty()
                ? new Handshake.StartTls(Frame.PROTOCOL_VERSION)
                : new Handshake.Challenge(nonce));
      }
      case 6 -> caller.say(new Handshake.Proof(hex()));
      case 7 -> {
        usedSecret = true;
        caller.prove();
      }
      case 8 ->
          caller.say(new Handshake.Refusal(choices.among(Handshake.Kind.values()), "no", hex()));
      case 9 -> caller.say(Caller.MEMBER);
      case 10 ->
          caller.say(new Handshake.Directory(Collections.nCopies(choices.below(5), Caller.MEMBER)));
      default ->
          caller.say(
              new Handshake.Share(choices.below(2) == 0 ? List.of() : List.of(choices.number())));
    }
  }

  private String hex() {
    return HexFormat.of().formatHex(choices.bytes());
  }
}
