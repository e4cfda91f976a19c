package dev.oriel.runtime;

import dev.oriel.Messages;
import dev.oriel.Op;
import dev.oriel.fuzz.Allocation;
import dev.oriel.fuzz.Choices;
import dev.oriel.layout.Element;
import dev.oriel.layout.Layout;
import dev.oriel.layout.LayoutCodec;
import dev.oriel.memory.Span;
import dev.oriel.message.MatchQueues;
import dev.oriel.message.Receive;
import dev.oriel.origin.Operation;
import dev.oriel.origin.Pipeline;
import dev.oriel.origin.Transfer;
import dev.oriel.progress.Contexts;
import dev.oriel.window.WindowState;
import dev.oriel.wire.Control;
import dev.oriel.wire.Control.Simple;
import dev.oriel.wire.Frame;
import dev.oriel.wire.ProtocolViolation;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * Has two peers send a real rank whatever the input says, between that rank's own requests. They
 * may be cut off for breaking the protocol. Nothing else may be thrown, and no guard byte change.
 */
public final class FrameFuzzing {
  private static final int GUARD = 256;
  private static final byte GUARD_BYTE = 0x5A;

  /** Large enough for payloads that bypass the inbox and the outbox. */
  private static final int AREA = Frame.MIN_BORROWED + (8 << 10);

  private static final int MAX_BODY_BYTES = 512 << 10;
  private static final MemorySegment GUARD_BYTES =
      MemorySegment.ofArray(new byte[GUARD]).fill(GUARD_BYTE);

  /** A window, a get's buffer and a receive's, each between guards. */
  private static final MemorySegment NATIVE = Arena.ofAuto().allocate(start(3), Long.BYTES);

  /** Two attached regions. On the heap, their addresses are the same in every run. */
  private static final MemorySegment ATTACHED = MemorySegment.ofArray(new byte[start(2)]);

  private final Choices choices;
  private final LoneRank rank = new LoneRank(0);
  private final ScriptedLink[] links = {rank.link(1), rank.link(2)};
  private final WindowState[] windows = {
    rank.window(area(NATIVE, 0)), rank.window(MemorySegment.NULL)
  };
  private final MatchQueues queues = rank.node.messenger.open(Contexts.WORLD);
  private final long attachedAt = windows[1].exposure.attach(area(ATTACHED, 0));
  private int bodyBytesLeft = MAX_BODY_BYTES;

  private FrameFuzzing(byte[] input) {
    choices = new Choices(input);
    windows[1].exposure.attach(area(ATTACHED, 1));
  }

  public static void fuzzerTestOneInput(byte[] input) {
    // A peer that does not read can have 16 MiB of answers wait, which an unlock then copies.
    Allocation.assertBelow(80 << 20, () -> new FrameFuzzing(input).run());
  }

  private void run() {
    NATIVE.fill(GUARD_BYTE);
    ATTACHED.fill(GUARD_BYTE);
    while (choices.hasMore() && !rank.node.engine.isStopped()) {
      int step = choices.below(256);
      int peer = 1 + (step & 1);
      ScriptedLink link = links[peer - 1];
      WindowState window = windows[step >> 1 & 1];
      if (link.closed) {
        break;
      } else if (step < 192) {
        send(link, window, (step >> 2) % 12);
      } else {
        act(link, window, peer, (step >> 2) % 16);
      }
      rank.serve(link);
    }
    checkGuards(NATIVE);
    checkGuards(ATTACHED);
    for (int peer = 1; peer < LoneRank.SIZE; peer++) {
      String failure = rank.failure(peer);
      if (failure != null && failure.contains("could not be handled")) {
        throw new AssertionError(failure);
      }
    }
  }

  private void send(ScriptedLink link, WindowState window, int what) {
    int context = window.team.ownContext();
    switch (what) {
      case 0 -> link.feed(choices.bytes());
      case 1 -> link.feedControl(choices.below(6), choices.bytes());
      case 2, 3 -> link.feed(context, choices.among(Simple.values()));
      case 4 -> define(link, context, choices.bytes());
      case 5 -> define(link, context, strided(choices));
      case 6 ->
          link.feed(
              context, new Control.Precheck(place(window), choices.below(3), choices.number(), 0));
      case 7 -> sendAboutMessages(link);
      default -> sendData(link, window);
    }
  }

  private void sendAboutMessages(ScriptedLink link) {
    int what = choices.below(256);
    int world = Contexts.WORLD;
    switch (what < 192 ? what % 2 : 2 + what % 4) {
      case 0 -> link.feedOffer(world, choices.below(6), choices.below(4), choices.number());
      case 1 ->
          link.feed(Frame.head(Frame.ACCEPT, 0, choices.below(4)), choices.number(), new byte[0]);
      case 2 -> link.feed(world, new Control.Withdraw(choices.below(6)));
      case 3 -> link.feed(world, new Control.Withdrawn(choices.below(4), choices.below(2) == 0));
      case 4 -> link.feed(world, new Control.Awaiting(choices.number(), 0, choices.below(6)));
      default ->
          link.feed(
              Frame.head(Frame.CREDIT, 0, 0),
              choices.number() << 32 ^ choices.number(),
              new byte[0]);
    }
  }

  private void define(ScriptedLink link, int context, byte[] description) {
    long offset = (long) description.length << 32 | choices.below(3);
    link.feed(Frame.head(Frame.LAYOUT, description.length, context), offset, description);
  }

  static byte[] strided(Choices choices) {
    try {
      return LayoutCodec.encode(
          Layout.block(choices.below(256))
              .repeat(choices.number(), choices.number())
              .repeat(choices.number(), choices.number()));
    } catch (ArithmeticException _) {
      return new byte[0];
    }
  }

  private void sendData(ScriptedLink link, WindowState window) {
    // The kinds in use. Raw bytes reach the spare ones.
    int code = choices.below(17);
    int kind = code <= Frame.BODY ? code : code == 16 ? Frame.TRANSACTION : code + 16;
    long head =
        Frame.head(
            kind,
            choices.among(Op.values()),
            choices.among(Element.values()),
            (int) choices.number() & 0x7FFFF,
            kind == Frame.MESSAGE || kind == Frame.BODY
                ? choices.below(6)
                : window.team.ownContext());
    int bytes;
    try {
      bytes = Math.min(Frame.bodyBytes(head), bodyBytesLeft);
    } catch (ProtocolViolation _) {
      bytes = 0;
    }
    bodyBytesLeft -= bytes;
    var body = ByteBuffer.allocate(bytes).order(ByteOrder.LITTLE_ENDIAN);
    boolean series = kind == Frame.PUT_SERIES || kind == Frame.ACCUMULATE_SERIES;
    for (int word = 0; word < 4 && body.remaining() >= Long.BYTES; word++) {
      body.putLong(series ? place(window) : choices.number());
    }
    link.feed(head, kind >= Frame.PUT_SERIES ? place(window) : choices.number(), body.array());
  }

  private long place(WindowState window) {
    return choices.number() + (window.origin.isDynamic() ? attachedAt : 0);
  }

  /** Does what the rank's own program or its network might. */
  private void act(ScriptedLink link, WindowState window, int peer, int what) {
    Pipeline pipeline = window.origin.accessLocked(peer).pipeline();
    switch (what) {
      case 0, 1 -> window.exposure.setFenced(what == 0);
      case 2 -> window.exposure.session(peer).post(false);
      case 3 -> link.full = !link.full;
      case 4 -> link.readBytes = 7 + 61 * choices.below(256);
      case 5 -> pipeline.flush();
      case 6 -> window.origin.accessLocked(peer).requestLock(Simple.LOCK_SHARED);
      case 7 -> pipeline.fetch(Frame.FETCH, Op.SUM, Element.LONG, 0, 1, 0, null);
      case 8 -> pipeline.tryGet(0, area(NATIVE, 1).asSlice(AREA - 24));
      case 9 -> get(pipeline, Layout.block(AREA));
      case 10 -> get(pipeline, Layout.block(8).repeat(2, AREA - 8));
      case 11 -> {
        MemorySegment buffer = area(NATIVE, 2);
        rank.node.messenger.post(
            queues, new Receive().expect(peer, Messages.ANY_TAG, buffer, 0, buffer.byteSize()));
      }
      case 12 -> rank.node.messenger.offer(peer, Contexts.WORLD, 0, NATIVE, false);
      case 13 ->
          window
              .origin
              .accessLocked(peer)
              .pipeline()
              .disown(window.origin.accessLocked(peer).pipeline().flush());
      case 14 -> window.exposure.withdraw();
      default -> window.origin.end();
    }
  }

  /**
   * The span's segment takes in the guards, so only Oriel's own checks keep a reply out of them.
   */
  private static void get(Pipeline pipeline, Layout into) {
    Span result = Span.of(NATIVE, start(1), into);
    var get =
        new Operation(
            Frame.GET,
            Op.NO_OP,
            Element.BYTE,
            Layout.block(into.size()),
            null,
            0,
            result,
            false,
            false);
    pipeline.submit(new Transfer(get, 0, 0, into.size(), false));
  }

  private static int start(int area) {
    return GUARD + area * (AREA + GUARD);
  }

  private static MemorySegment area(MemorySegment memory, int index) {
    return memory.asSlice(start(index), AREA);
  }

  private static void checkGuards(MemorySegment memory) {
    for (long at = 0; at < memory.byteSize(); at += AREA + GUARD) {
      if (memory.asSlice(at, GUARD).mismatch(GUARD_BYTES) >= 0) {
        throw new AssertionError("the guard at " + at + " was overwritten");
      }
    }
  }
}
