package dev.oriel.runtime;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.Op;
import dev.oriel.layout.Element;
import dev.oriel.layout.Layout;
import dev.oriel.layout.LayoutCodec;
import dev.oriel.transaction.Script;
import dev.oriel.window.WindowState;
import dev.oriel.wire.Control;
import dev.oriel.wire.Control.Simple;
import dev.oriel.wire.Frame;
import dev.oriel.wire.Limits;
import java.io.ByteArrayOutputStream;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.function.ObjIntConsumer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** What a client gets that keeps to no rule. Nobody else may suffer for it. */
class ClientLimitsTest {
  private static final byte[] NOTHING = {};

  private final LoneService service = new LoneService();
  private final MemorySegment data = MemorySegment.ofArray(new long[1 << 16]);
  private final WindowState window = service.publish("table", data, false);
  private final ScriptedClient client = new ScriptedClient(service);
  private final ScriptedClient bystander = new ScriptedClient(service);
  private final int handle = client.attach(1, window, false);
  private final int bystanders = bystander.attach(1, window, false);

  @AfterEach
  void theBystanderIsStillServed() {
    bystander.heard();
    bystander.say(0, new Control.Lookup("table", 0));
    assertThat(bystander.heard()).singleElement().isInstanceOf(Control.Listing.class);
    assertThat(service.rank.node.engine.isStopped()).isFalse();
  }

  @Test
  void aWindowThatIsNotPublishedCannotBeReachedByItsId() {
    int hidden = client.attach(2, service.window(data), false);
    client.say(hidden, Simple.LOCK_SHARED);
    client.send(Frame.head(Frame.GET, 8, hidden), 0, NOTHING);
    assertThat(client.heard()).singleElement().isInstanceOf(Control.Evicted.class);

    client.say(window.team.ownContext(), Simple.LOCK_SHARED);
    assertCutOff(client, "belongs to none of its handles");
  }

  @Test
  void aClientCannotSpeakForTheJob() {
    client.say(0, new Control.Failed(1, "so it says", false));
    assertCutOff(client, "only ranks may");
    assertThat(service.rank.failure(1)).isNull();
  }

  @Test
  void anOperationNeedsALockEvenInTheRanksFenceEpoch() {
    window.exposure.setFenced(true);
    client.send(Frame.head(Frame.PUT, 1, handle), 0, new byte[] {1});
    assertThat(client.heard()).singleElement().asString().contains("no epoch open");
    assertThat(data.get(JAVA_LONG, 0)).isZero();
  }

  @Test
  void aReadOnlyHandleChangesNothingWhateverItSends() {
    WindowState fixed = service.publish("fixed", data, true);
    Script add = (Script) new Script().add(0, 1);
    List<ObjIntConsumer<ScriptedClient>> attempts =
        List.of(
            (it, _) -> it.attach(2, fixed, false),
            (it, context) -> it.say(context, Simple.LOCK_EXCLUSIVE),
            (it, context) -> it.say(context, Simple.BEGIN_WRITE),
            (it, context) -> it.say(context, Simple.POISON),
            (it, context) -> it.send(Frame.head(Frame.PUT, 1, context), 0, new byte[] {1}),
            (it, context) ->
                it.send(
                    Frame.head(Frame.FETCH, Op.SUM, Element.INT8, 1, context), 0, new byte[] {1}),
            (it, context) -> it.transact(context, Op.REPLACE, add, 0));
    for (var attempt : attempts) {
      var reader = new ScriptedClient(service);
      int context = reader.attach(1, fixed, true);
      reader.say(context, Simple.LOCK_SHARED);
      attempt.accept(reader, context);
      assertCutOff(reader, "it broke the protocol");
    }
    int context = client.attach(2, fixed, true);
    client.transact(context, Op.NO_OP, add, 0);
    client.say(context, Simple.LOCK_SHARED);
    assertThat(client.heard())
        .hasSize(2)
        .endsWith(Simple.GRANT)
        .first()
        .asString()
        .contains("malformed");
    assertThat(data.get(JAVA_LONG, 0)).isZero();
  }

  @Test
  void handles() {
    // Numbers that collide in a hash table.
    for (int i = 1; i < Limits.CLIENT_HANDLES; i++) {
      client.attach(i << 16, window, false);
    }
    assertThat(client.heard()).isEmpty();
    client.attach(2, window, false);
    assertCutOff(client, "more than 1024 handles");
  }

  @Test
  void framesAheadOfAGrantCountWithTheirAnswers() {
    bystander.say(bystanders, Simple.LOCK_EXCLUSIVE);
    client.say(handle, Simple.LOCK_SHARED);
    client.send(
        Frame.head(Frame.GET, Limits.MAX_PARKED_BYTES - Frame.HEADER_BYTES, handle), 0, NOTHING);
    assertThat(client.link.closed).isFalse();
    client.send(Frame.head(Frame.GET, 1, handle), 0, NOTHING);
    assertCutOff(client, "ahead of a grant");
    assertThat(window.exposure.waiters()).isEmpty();
  }

  @Test
  void answersThatAreNotReadHoldTheClientBackAndCostOthersNoWrites() {
    client.say(handle, Simple.LOCK_SHARED);
    client.heard();
    client.link.full = true;
    for (int i = 0; i < 40; i++) {
      client.send(Frame.head(Frame.GET, Frame.MAX_COPIED, handle), 0, NOTHING);
    }
    int peer = window.exposure.holders().getFirst().peer();
    assertThat(service.rank.node.links.outbox(peer).pending()).isLessThan(512 << 10);

    service.pass(Duration.ofSeconds(1));
    var onWrite = client.link.onWrite;
    client.link.onWrite =
        _ -> {
          throw new AssertionError("a flush tried the full link");
        };
    bystander.say(bystanders, Simple.FLUSH);

    client.link.onWrite = onWrite;
    client.link.full = false;
    service.rank.serve(client.link);
    assertThat(client.heard()).hasSize(40).containsOnly(Frame.MAX_COPIED);
  }

  @Test
  void aClientThatIsSilentOrDoesNotReadLosesItsLinkAndItsLock() {
    var deaf = new ScriptedClient(service);
    int context = deaf.attach(1, window, false);
    deaf.say(context, Simple.LOCK_SHARED);
    client.say(handle, Simple.LOCK_SHARED);
    deaf.link.full = true;
    for (int second = 1; second <= 33; second++) {
      deaf.send(Frame.head(Frame.GET, Frame.MAX_LENGTH, context), 0, NOTHING);
      bystander.say(0, Simple.ACK);
      service.pass(Duration.ofSeconds(1));
      assertThat(second >= 30 || !(client.link.closed || deaf.link.closed)).isTrue();
    }
    assertThat(client.link.closed && deaf.link.closed).isTrue();
    assertThat(window.exposure.holders()).isEmpty();
  }

  @Test
  void aLockCountsAgainstItsLimitOnlyWhileAnotherWaitsAndWaitersKeepTheirOrder() {
    client.say(handle, Simple.LOCK_SHARED);
    service.pass(Duration.ofSeconds(15));
    bystander.say(bystanders, Simple.LOCK_EXCLUSIVE);
    bystander.say(bystander.attach(2, window, false), Simple.LOCK_SHARED);
    service.pass(Duration.ofSeconds(10));
    assertThat(bystander.heard()).isEmpty();

    service.pass(Duration.ofMillis(200));
    assertCutOff(client, "ORIEL_CLIENT_LOCK_LIMIT");
    assertThat(bystander.heard()).containsExactly(Simple.GRANT);
    assertThat(window.exposure.holders()).singleElement().matches(holder -> holder.exclusive());
  }

  @Test
  void aClientThatGoesInTheMiddleOfAnUpdatePoisonsThePart() {
    client.say(handle, Simple.LOCK_SHARED);
    client.say(handle, Simple.BEGIN_WRITE);
    client.say(handle, Simple.POST);
    bystander.say(bystanders, Simple.LOCK_SHARED);
    assertThat(bystander.heard()).singleElement().asString().contains("LOCK_POISONED", "a client");
  }

  @Test
  void oneDatatype() {
    client.define(handle, 0, irregular(Limits.CLIENT_LAYOUT_NODES - 1));
    assertThat(client.link.closed).isFalse();
    client.define(handle, 0, irregular(Limits.CLIENT_LAYOUT_NODES));
    assertThat(client.link.closed).isTrue();

    var other = new ScriptedClient(service);
    other.send(Frame.head(Frame.LAYOUT, 1, other.attach(1, window, false)), 3L << 52, new byte[1]);
    assertCutOff(other, "a layout that is too long");
  }

  @Test
  void whoeverKeepsTheMostDatatypesGoesWhenAllTogetherTakeTooMuch() {
    byte[] large = irregular(Limits.CLIENT_LAYOUT_NODES - 1);
    for (int i = 2; i < 14; i++) {
      client.define(client.attach(i, window, false), 0, large);
    }
    assertThat(client.link.closed).isFalse();
    bystander.define(bystanders, 0, large);
    assertCutOff(client, "its own took the most");
  }

  @Test
  void aLargeDatatypeMustLieInOneAttachedRegion() {
    WindowState dynamic = service.publish("dynamic", MemorySegment.NULL, false);
    long address = dynamic.exposure.attach(data.asSlice(0, 8));
    dynamic.exposure.attach(data.asSlice(16));
    int context = client.attach(2, dynamic, true);
    client.say(context, Simple.LOCK_SHARED);
    Layout both = Layout.block(8).repeat(2, 16);
    for (int extra = 0; extra < 2; extra++) {
      client.heard();
      Layout layout = both.repeat(Limits.CLIENT_SCATTERED_BYTES / both.size() + extra, 0);
      client.define(context, 0, LayoutCodec.encode(layout));
      client.send(Frame.head(Frame.GET + Frame.SHAPED, 16, context), address, new byte[16]);
      assertThat(client.heard())
          .singleElement()
          .asString()
          .contains(extra == 0 ? "16" : "in one region");
    }
  }

  @Test
  void aClientWhoseTransactionWasSlowForItsSizeWaitsAndOthersDoNot() {
    Script get = (Script) new Script().get(0, 1);
    service.rank.nanosPerReading = 1_000_000;
    client.transact(handle, Op.NO_OP, get, 0);
    service.rank.nanosPerReading = 0;
    client.transact(handle, Op.NO_OP, get, 0);
    assertThat(client.heard()).hasSize(1);
    bystander.transact(bystanders, Op.NO_OP, get, 0);
    bystander.transact(bystanders, Op.NO_OP, get, 0);
    assertThat(bystander.heard()).hasSize(2);

    service.pass(Duration.ofMillis(2));
    service.rank.node.links.flush();
    assertThat(client.heard()).hasSize(1);
  }

  @Test
  void whatAClientSaysReachesNoLogWithItsControlCharacters() {
    client.link.feedControl(
        0,
        dev.oriel.proto.Control.newBuilder()
            .setEvicted(dev.oriel.proto.Evicted.newBuilder().setErrorClass("a\nforged line"))
            .build()
            .toByteArray());
    service.rank.serve(client.link);
    assertThat(client.heard())
        .singleElement()
        .asString()
        .contains("cut this client off")
        .doesNotContain("\n");
  }

  /** Describes single bytes, at the offsets 0, 2, 2, 2 and so on, which have no regular stride. */
  private static byte[] irregular(int blocks) {
    var out = new ByteArrayOutputStream();
    out.write(4);
    int count = blocks << 1;
    for (; count > 0x7F; count >>= 7) {
      out.write(count | 0x80);
    }
    out.write(count);
    out.writeBytes(HexFormat.of().parseHex("00000002" + "04000002".repeat(blocks - 1)));
    return out.toByteArray();
  }

  private static void assertCutOff(ScriptedClient client, String reason) {
    assertThat(client.link.closed).isTrue();
    assertThat(client.heard()).last().asString().contains("cut this client off", reason);
  }
}
