package dev.oriel.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.oriel.wire.Frame;
import dev.oriel.wire.Handshake;
import dev.oriel.wire.Handshake.Kind;
import dev.oriel.wire.Handshake.Refusal;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What the other end of a handshake cannot do, with and without the secret. */
class HandshakeGuardsTest {
  private static final Handshake.Challenge CHALLENGE = new Handshake.Challenge("11".repeat(16));

  @Test
  void halfOpenConnectionsAreBoundedAndCannotLockARankOut() {
    LoneRank rank = Caller.rankZero(2);
    List<Caller> idle = Stream.generate(() -> Caller.dialling(rank)).limit(1000).toList();
    assertThat(idle).filteredOn(caller -> !caller.link.closed).hasSize(256 + LoneRank.SIZE);

    Caller.dialling(rank).say(Caller.hello(1, true)).prove().say(Caller.MEMBER);
    assertThat(rank.node.addressBook.isComplete()).isTrue();

    rank.node.handshaker.expire(Duration.ofSeconds(31).toNanos());
    assertThat(idle).allMatch(caller -> caller.link.closed);
  }

  @Test
  void aStrangersLongFrameIsRefusedByItsHeader() {
    LoneRank rank = Caller.rankZero(1);
    Caller stranger = Caller.dialling(rank);
    stranger.link.feed(Frame.head(Frame.CONTROL, 1921, 0), 0, new byte[0]);
    rank.serve(stranger.link);
    assertThat(stranger.link.closed).isTrue();
  }

  @Test
  void aProofHoldsOnOneConnectionOnly() {
    LoneRank rank = Caller.rankZero(3);
    Handshake.Proof overheard =
        Caller.dialling(rank).say(Caller.hello(1, false)).proof(LoneRank.SECRET);
    Caller replayer = Caller.dialling(rank).say(Caller.hello(1, false)).say(overheard);
    assertThat(replayer.heard.getLast())
        .isEqualTo(new Refusal(Kind.FINAL, "its secret is different; check ORIEL_SECRET", ""));
  }

  @Test
  void aListenerCannotHandTheDialersProofBack() {
    LoneRank rank = Caller.rankZero(3);
    Caller impostor = Caller.dialledBy(rank).say(CHALLENGE);
    impostor.say(impostor.heard.getLast());
    assertThat(impostor.link.closed).isTrue();
    assertThat(rank.node.links.isLinked(1)).isFalse();
  }

  @ParameterizedTest
  @EnumSource(names = {"EXPELLED", "SUPERSEDED"})
  void aStrangerAtARanksAddressCanNeitherExpelTheDialerNorPutItOff(Kind kind) {
    LoneRank rank = Caller.rankZero(3);
    Caller stranger = Caller.dialledBy(rank).say(CHALLENGE);
    stranger.say(new Refusal(kind, "go away", stranger.proof("a guess").mac()));
    assertThat(rank.node.engine.isStopped()).isFalse();
    assertThat(rank.failure(1)).contains("could not prove the job's secret");
  }

  @Test
  void aRankOfTheJobCanExpelTheDialer() {
    LoneRank rank = Caller.rankZero(3);
    Caller peer = Caller.dialledBy(rank).say(CHALLENGE);
    peer.say(new Refusal(Kind.EXPELLED, "it was silent", peer.proof(LoneRank.SECRET).mac()));
    assertThatThrownBy(rank.node.engine::checkRunning).hasMessageContaining("it was silent");
  }

  @Test
  void aFailedRankThatDialsIsExpelledWithProof() {
    LoneRank rank = Caller.rankZero(3);
    rank.node.rankFailures.expel(1, "it was silent");
    Caller woken = Caller.dialling(rank).say(Caller.hello(1, false)).prove();
    Refusal refusal = (Refusal) woken.heard.getLast();
    assertThat(refusal.kind()).isEqualTo(Kind.EXPELLED);
    assertThat(refusal.mac()).hasSize(64);
  }

  @Test
  void aJoinerThatBreaksOffWithARefusalFreesItsRank() {
    LoneRank rank = Caller.rankZero(2);
    Caller.dialling(rank)
        .say(Caller.hello(1, true))
        .prove()
        .say(new Refusal(Kind.FINAL, "no card", ""));
    assertThat(rank.node.lobby.loss()).isEqualTo("rank 1 left before all had joined: no card");
    Caller.dialling(rank).say(Caller.hello(1, true)).prove().say(Caller.MEMBER);
    assertThat(rank.node.lobby.loss()).isNull();
    assertThat(rank.node.addressBook.isComplete()).isTrue();
  }

  @Test
  void aJoinerHearsOnceThatTheJobIsOffAndThenWaitsForTheNext() {
    LoneRank rank = Caller.rankZero(2);
    Caller halfway = Caller.dialling(rank).say(Caller.hello(1, true)).prove();
    rank.node.lobby.giveUp("off");
    assertThat(((Refusal) halfway.say(Caller.MEMBER).heard.getLast()).reason()).isEqualTo("off");
    assertThat(rank.node.addressBook.isComplete()).isFalse();
    assertThat(rank.node.lobby.hasToldAll()).isTrue();

    Caller again = Caller.dialling(rank).say(Caller.hello(1, true)).prove();
    assertThat(again.link.closed).isTrue();
    assertThat(again.heard).noneMatch(Refusal.class::isInstance);
  }

  @Test
  void aMemberTooLargeForTheDirectoryIsTurnedAway() {
    LoneRank rank = Caller.rankZero(2);
    var huge =
        new Handshake.Member(
            0, Map.of("x".repeat(100_000), Caller.MEMBER.endpoints().get("TCP")), 0, 0);
    Caller joiner = Caller.dialling(rank).say(Caller.hello(1, true)).prove().say(huge);
    assertThat(joiner.link.closed).isTrue();
    assertThat(rank.node.addressBook.isComplete()).isFalse();
  }

  @Test
  void aDirectoryCannotOutgrowTheJob() {
    var rank = new LoneRank(1);
    Caller.reportedTo(rank)
        .say(CHALLENGE)
        .prove()
        .say(new Handshake.Directory(Collections.nCopies(4, Caller.MEMBER)));
    assertThat(rank.node.report.setback()).isEqualTo("it listed more than 3 ranks");
  }
}
