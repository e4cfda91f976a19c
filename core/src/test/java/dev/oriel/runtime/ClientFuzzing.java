package dev.oriel.runtime;

import dev.oriel.Encryption;
import dev.oriel.ErrorClass;
import dev.oriel.Op;
import dev.oriel.RmaException;
import dev.oriel.Transaction;
import dev.oriel.fuzz.Allocation;
import dev.oriel.fuzz.Choices;
import dev.oriel.layout.Element;
import dev.oriel.transaction.Script;
import dev.oriel.window.WindowState;
import dev.oriel.wire.Control;
import dev.oriel.wire.Control.Simple;
import dev.oriel.wire.Frame;
import dev.oriel.wire.Handshake;
import dev.oriel.wire.ProtocolViolation;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Has two clients send a real rank whatever the input says, and a third party try its port for
 * clients. They may be cut off. They may not reach the job, change what is not theirs to change, or
 * leave a lock behind.
 */
public final class ClientFuzzing {
  private static final int GUARD = 256;
  private static final byte FILL = 0x5A;
  private static final int AREA = Frame.MIN_BORROWED + (8 << 10);
  private static final int WRITABLE = 0;
  private static final int DYNAMIC = 1;
  private static final int READ_ONLY = 2;
  private static final int HIDDEN = 3;
  private static final int CANARY = 0x5EED5EED >> 2;

  private static final MemorySegment FILLED = MemorySegment.ofArray(new byte[AREA]).fill(FILL);

  /** The writable, the read-only and the hidden window, each between guards. */
  private static final MemorySegment NATIVE = Arena.ofAuto().allocate(start(3), Long.BYTES);

  private static final MemorySegment ATTACHED = MemorySegment.ofArray(new byte[start(2)]);

  private final Choices choices;
  private final LoneService service = new LoneService();
  private final List<WindowState> windows =
      List.of(
          service.publish("0", area(NATIVE, 0), false),
          service.publish("1", MemorySegment.NULL, false),
          service.publish("2", area(NATIVE, 1), true),
          service.window(area(NATIVE, 2)));
  private final long attachedAt = windows.get(DYNAMIC).exposure.attach(area(ATTACHED, 0));
  private final List<ScriptedClient> clients =
      List.of(new ScriptedClient(service), new ScriptedClient(service));

  /** Each client holds the lock of one, whose poison then says why its link has ended. */
  private final List<WindowState> canaries =
      IntStream.range(0, 2)
          .mapToObj(i -> service.publish("canary " + i, MemorySegment.ofArray(new long[1]), false))
          .toList();

  private final Caller stranger = Caller.dialling(service);
  private boolean usedSecret;
  private int bodyBytesLeft = 512 << 10;

  private ClientFuzzing(byte[] input) {
    choices = new Choices(input);
    windows.get(DYNAMIC).exposure.attach(area(ATTACHED, 1));
    for (int i = 0; i < clients.size(); i++) {
      ScriptedClient client = clients.get(i);
      client.say(client.attach(CANARY, canaries.get(i), false), Simple.LOCK_EXCLUSIVE);
      for (int window = WRITABLE; window <= HIDDEN; window++) {
        client.attach(1 + window, windows.get(window), window == READ_ONLY);
      }
    }
  }

  public static void fuzzerTestOneInput(byte[] input) {
    Allocation.assertBelow(
        (16 << 20) + (1L << 20) * input.length / 4, () -> new ClientFuzzing(input).run());
  }

  private void run() {
    NATIVE.fill(FILL);
    ATTACHED.fill(FILL);
    area(NATIVE, 0).fill((byte) 0);
    while (choices.hasMore() && !clients.stream().allMatch(client -> client.link.closed)) {
      int step = choices.below(256);
      ScriptedClient client = clients.get(step & 1);
      step(client, step >> 1 & 3, step >> 3);
      service.rank.serve(client.link);
      client.received.reset();
    }
    checkMemory();
    checkJob();
    checkLocks();
  }

  private void step(ScriptedClient client, int window, int what) {
    int context = Frame.GUEST + 1 + window;
    switch (what) {
      case 0 -> client.link.feed(choices.bytes());
      case 1 -> client.link.feedControl(choices.below(2) * context, choices.bytes());
      case 2 -> client.say(choices.below(6), choices.among(Simple.values()));
      case 3 -> client.say(0, new Control.Lookup("" + window, (int) choices.number()));
      case 4 ->
          client.say(context, new Control.Attach((int) choices.number(), choices.below(2) == 0));
      case 5, 6, 7 -> client.say(context, Simple.LOCK_SHARED);
      case 8 -> client.say(context, Simple.LOCK_EXCLUSIVE);
      case 9 -> client.say(context, Simple.UNLOCK);
      case 10, 11, 12 -> client.say(context, choices.among(Simple.values()));
      case 13 -> client.define(context, choices.below(3), choices.bytes());
      case 14 -> client.define(context, choices.below(3), FrameFuzzing.strided(choices));
      case 15 ->
          client.say(
              context,
              new Control.Precheck(
                  place(window), choices.below(3), choices.number(), choices.number()));
      case 16, 17, 18 ->
          client.transact(
              context,
              choices.below(2) == 0 ? Op.REPLACE : Op.NO_OP,
              script(),
              choices.below(2) * Frame.WATCHES);
      case 19 -> act(client, window);
      case 20 -> knock();
      default -> sendData(client, window, context);
    }
  }

  /** Returns a transaction that is well made, or has one long of any value. */
  private Script script() {
    var script = new Script();
    try {
      for (int steps = choices.below(8); steps > 0; steps--) {
        addStep(script, choices.below(3) * Transaction.HERE + choices.below(16));
      }
    } catch (RmaException _) {
      // The steps so far will do.
    }
    int spoilt = choices.below(256);
    if (spoilt > 0 && spoilt <= script.length()) {
      script.longs()[spoilt - 1] ^= choices.number() << choices.below(64);
    }
    return script;
  }

  private void addStep(Script script, long place) {
    var _ =
        switch (choices.below(10)) {
          case 0 -> script.block();
          case 1 -> script.otherwise();
          case 2 -> script.expect(place, choices.number(), choices.number());
          case 3 -> script.follow(place);
          case 4 -> script.search(place, choices.below(4), choices.number());
          case 5 -> script.move(place, choices.number(), (int) choices.number());
          case 6 -> script.get(place, (int) choices.number());
          case 7 -> script.put(place, choices.number(), choices.number());
          case 8 -> script.add(place, choices.number());
          default -> script.copy(place, choices.number());
        };
  }

  private void sendData(ScriptedClient client, int window, int context) {
    // The kinds that a handle may send. Raw bytes reach the others.
    int kind = Frame.TRANSACTION + choices.below(12);
    long head =
        Frame.head(
            kind,
            choices.among(Op.values()),
            choices.among(Element.values()),
            (int) choices.number() & 0x7FFFF,
            context);
    int bytes;
    try {
      bytes = Math.min(Frame.bodyBytes(head), bodyBytesLeft);
    } catch (ProtocolViolation _) {
      bytes = 0;
    }
    bodyBytesLeft -= bytes;
    var body = ByteBuffer.allocate(bytes).order(ByteOrder.LITTLE_ENDIAN);
    for (int word = 0; word < 4 && body.remaining() >= Long.BYTES; word++) {
      body.putLong(kind <= Frame.ACCUMULATE_SERIES ? place(window) : choices.number());
    }
    client.send(head, place(window), body.array());
  }

  private long place(int window) {
    return choices.number() + (window == DYNAMIC ? attachedAt : 0);
  }

  /** Does what the rank's own program, its clock or its network might. */
  private void act(ScriptedClient client, int window) {
    switch (choices.below(6)) {
      case 0 -> windows.get(window).exposure.setFenced(true);
      case 1 -> client.link.full = !client.link.full;
      case 2 -> client.link.readBytes = 7 + 61 * choices.below(256);
      case 3 -> service.pass(Duration.ofSeconds(choices.below(12)));
      case 4 -> windows.get(window).exposure.withdraw();
      default -> windows.get(window).release();
    }
  }

  private void knock() {
    if (stranger.link.closed || isAdmitted()) {
      return;
    }
    switch (choices.below(5)) {
      case 0 -> stranger.link.feed(choices.bytes());
      case 1 -> stranger.link.feedControl(0, choices.bytes());
      case 2 ->
          stranger.say(
              new Handshake.Hello(
                  Frame.PROTOCOL_VERSION,
                  LoneRank.JOB,
                  LoneRank.SIZE,
                  choices.below(4) - 1,
                  choices.below(2) - 1,
                  choices.among(Handshake.Purpose.values()),
                  choices.below(2),
                  "00".repeat(16),
                  choices.among(Encryption.values())));
      case 3 -> stranger.prove();
      default -> {
        usedSecret = true;
        stranger.say(stranger.proof(LoneService.SECRET));
      }
    }
    service.rank.serve(stranger.link);
  }

  private boolean isAdmitted() {
    return stranger.heard.stream().anyMatch(Handshake.Proof.class::isInstance);
  }

  private void checkMemory() {
    for (MemorySegment memory : List.of(NATIVE, ATTACHED)) {
      for (long at = 0; at < memory.byteSize(); at += AREA + GUARD) {
        check(memory.asSlice(at, GUARD).mismatch(FILLED) == GUARD, "a guard was overwritten");
      }
    }
    check(area(NATIVE, 1).mismatch(FILLED) < 0, "the read-only window was changed");
    check(area(NATIVE, 2).mismatch(FILLED) < 0, "the hidden window was changed");
    check(windows.get(HIDDEN).exposure.holders().isEmpty(), "the hidden window was locked");
  }

  private void checkJob() {
    Node node = service.rank.node;
    check(!node.engine.isStopped() && node.links.linked().isEmpty(), "a client reached the job");
    check(service.rank.failure(1) == null && service.rank.failure(2) == null, "a rank failed");
    check(stranger.snapshot.size() == 0 && (usedSecret || !isAdmitted()), "a stranger got in");
  }

  private void checkLocks() {
    for (ScriptedClient client : clients) {
      client.link.ended = true;
      client.link.full = false;
    }
    clients.forEach(client -> service.rank.serve(client.link));
    var witness = new ScriptedClient(service);
    witness.say(witness.attach(1, windows.get(READ_ONLY), true), Simple.LOCK_SHARED);
    check(
        !witness.heard().toString().contains(ErrorClass.LOCK_POISONED.name()), "a reader poisoned");
    witness.say(Frame.GUEST + 1, Simple.ENDED);
    for (int i = 0; i < canaries.size(); i++) {
      witness.say(witness.attach(2 + i, canaries.get(i), true), Simple.LOCK_SHARED);
    }
    String endings = witness.heard().toString();
    check(!endings.contains("could not"), endings);
    for (WindowState window : windows) {
      check(
          !window.origin.isLive()
              || (window.exposure.holders().isEmpty() && window.exposure.waiters().isEmpty()),
          "a lock outlived its client");
    }
  }

  private static void check(boolean holds, String otherwise) {
    if (!holds) {
      throw new AssertionError(otherwise);
    }
  }

  private static int start(int area) {
    return GUARD + area * (AREA + GUARD);
  }

  private static MemorySegment area(MemorySegment memory, int index) {
    return memory.asSlice(start(index), AREA);
  }
}
