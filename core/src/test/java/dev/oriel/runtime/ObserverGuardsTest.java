package dev.oriel.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.window.WindowState;
import dev.oriel.wire.Frame;
import dev.oriel.wire.Handshake;
import dev.oriel.wire.Handshake.Hello;
import dev.oriel.wire.Handshake.Kind;
import dev.oriel.wire.Handshake.Refusal;
import dev.oriel.wire.Snapshot;
import dev.oriel.wire.SnapshotCodec;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What an observer is told, and what it cannot do. */
class ObserverGuardsTest {
  private static Caller observer(LoneRank rank, int toRank) {
    return Caller.dialling(rank).say(Caller.observing(toRank));
  }

  private static Snapshot snapshot(LoneRank rank, int toRank) {
    Caller observer = observer(rank, toRank).prove();
    assertThat(observer.link.closed).isTrue();
    return SnapshotCodec.decode(observer.snapshot.toByteArray());
  }

  @Test
  void anObserverGetsTheAddressesOnlyIfItNamesNoRank() {
    LoneRank rank = Caller.rankZero(3);
    assertThat(snapshot(rank, Hello.NO_RANK).endpoints()).hasSize(3);
    assertThat(snapshot(rank, 0).endpoints()).isEmpty();
    assertThat(observer(rank, 1).prove().heard.getLast())
        .usingRecursiveComparison()
        .ignoringFields("mac")
        .isEqualTo(new Refusal(Kind.FINAL, "it is rank 0, not rank 1", ""));
  }

  @Test
  void anObserverAtTheRendezvousTakesNobodysPlace() {
    LoneRank rank = Caller.rankZero(2);
    assertThat(snapshot(rank, Hello.NO_RANK).phase()).isEqualTo(Snapshot.Phase.JOINING);
    Caller.dialling(rank).say(Caller.hello(1, true)).prove().say(Caller.MEMBER);
    assertThat(snapshot(rank, 0).phase()).isEqualTo(Snapshot.Phase.RUNNING);
  }

  @Test
  void aWrongSecretLearnsNothingNotEvenTheRank() {
    Caller stranger = observer(Caller.rankZero(3), 1);
    stranger.say(stranger.proof("a guess"));
    assertThat(stranger.heard.getLast())
        .isEqualTo(new Refusal(Kind.FINAL, "its secret is different; check ORIEL_SECRET", ""));
    assertThat(stranger.snapshot.size()).isZero();
  }

  @Test
  void observersThatDoNotReadAreBoundedAndExpire() {
    LoneRank rank = Caller.rankZero(3);
    List<Caller> idle = Stream.generate(() -> stalledObserver(rank)).limit(300).toList();
    assertThat(idle).filteredOn(caller -> !caller.link.closed).hasSize(256 + LoneRank.SIZE);
    rank.node.handshaker.expire(Duration.ofSeconds(31).toNanos());
    assertThat(idle).allMatch(caller -> caller.link.closed);
  }

  @Test
  void nothingThatAnObserverSendsIsHandled() {
    LoneRank rank = Caller.rankZero(3);
    long[] memory = {7};
    WindowState window = rank.window(MemorySegment.ofArray(memory));
    window.exposure.setFenced(true);
    Caller observer = stalledObserver(rank);
    observer.link.feed(Frame.head(Frame.PUT, 8, window.team.ownContext()), 0, new byte[8]);
    rank.node.handshaker.serve(observer.link);
    observer.link.full = false;
    observer.say(new Handshake.Share(List.of()));
    assertThat(observer.link.closed).isTrue();
    assertThat(memory).containsExactly(7);
    assertThat(rank.node.links.linked()).isEmpty();
  }

  @Test
  void aSnapshotMaySpanFramesAndHoldHalfASurrogatePair() {
    LoneRank rank = Caller.rankZero(3);
    for (int i = 0; i < 400; i++) {
      rank.window(MemorySegment.ofArray(new long[1])).name = "é".repeat(126) + (char) 0xD800;
    }
    Snapshot snapshot = snapshot(rank, 0);
    assertThat(SnapshotCodec.encode(snapshot).length).isGreaterThan(Frame.MAX_COPIED);
    assertThat(snapshot.parts())
        .hasSize(400)
        .allMatch(part -> part.name().equals("é".repeat(126) + "?"));
  }

  private static Caller stalledObserver(LoneRank rank) {
    Caller observer = observer(rank, 0);
    observer.link.full = true;
    return observer.prove();
  }
}
