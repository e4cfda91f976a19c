package dev.oriel.client;

import dev.oriel.ErrorClass;
import dev.oriel.Transport;
import dev.oriel.bootstrap.ClientHandshakes;
import dev.oriel.config.HostPort;
import dev.oriel.membership.Keepalive;
import dev.oriel.progress.ContextHandler;
import dev.oriel.progress.Contexts;
import dev.oriel.progress.Links;
import dev.oriel.progress.Outsider;
import dev.oriel.spi.Link;
import dev.oriel.wire.Control;
import dev.oriel.wire.ControlCodec;
import dev.oriel.wire.Fault;
import dev.oriel.wire.Frame;
import dev.oriel.wire.Inbox;
import dev.oriel.wire.ProtocolViolation;
import java.lang.foreign.MemorySegment;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A client's connection to one rank, from its dialling to its end. It is never opened again. */
final class Connection implements Outsider, ClientHandshakes.Outcome {
  /** A look-up, whose answer or failure is awaited. */
  static final class Question {
    Control.@Nullable Listing listing;
    @Nullable Fault fault;

    boolean isSettled() {
      return listing != null || fault != null;
    }
  }

  final int peer;
  final InetSocketAddress address;

  private final Connections owner;
  private final Links links;
  private final Contexts contexts;
  private final Keepalive keepalive;
  private final ArrayDeque<Question> questions = new ArrayDeque<>();

  private boolean linked;
  private @Nullable Fault end;

  /** Why the rank has refused this client, if asking again would not help. */
  private @Nullable Fault refusal;

  Connection(
      Connections owner,
      Links links,
      Contexts contexts,
      InetSocketAddress address,
      Duration timeout) {
    this.owner = owner;
    this.links = links;
    this.contexts = contexts;
    this.address = address;
    peer = links.add(this);
    keepalive = new Keepalive(links, peer, timeout.toNanos());
  }

  boolean isLinked() {
    return linked && end == null;
  }

  @Nullable Fault end() {
    return end;
  }

  @Nullable Fault refusal() {
    return refusal;
  }

  Question ask(Control.Lookup lookup) {
    var question = new Question();
    question.fault = end;
    questions.add(question);
    links.outbox(peer).send(Contexts.JOB, lookup);
    return question;
  }

  @Override
  public void onTrusted(Link link, Inbox inbox) {
    linked = true;
    links.linked(peer, Transport.TCP, link, inbox);
    links.setPolled(peer, true);
  }

  @Override
  public void onRefused(ErrorClass errorClass, String reason) {
    refusal =
        new Fault(
            errorClass,
            "the service at " + HostPort.of(address) + " refused this client: " + reason);
    links.cutOff(peer, reason);
  }

  @Override
  public void onBroken(String reason) {
    links.cutOff(peer, reason);
  }

  void tick(long nanos) {
    if (linked) {
      keepalive.tick(nanos);
    }
  }

  @Override
  public boolean onFrame(long head, long offset, MemorySegment body, long at) {
    keepalive.onHeard();
    ContextHandler handle = contexts.get(Frame.context(head));
    if (Frame.kind(head) != Frame.CONTROL) {
      return handle == null || handle.onFrame(peer, head, offset, body, at);
    }
    Control control = ControlCodec.decode(body, at, Frame.length(head));
    if (Frame.context(head) != Contexts.JOB) {
      return handle == null || handle.onControl(peer, control, head, body, at);
    } else if (control instanceof Control.Evicted(Fault fault)) {
      end = gone(fault.reason());
      links.cutOff(peer, fault.reason());
    } else if (control instanceof Control.Listing listing && !questions.isEmpty()) {
      questions.removeFirst().listing = listing;
    } else if (control instanceof Control.Refused refused && !questions.isEmpty()) {
      questions.removeFirst().fault = refused.fault();
    } else if (!keepalive.takes(control)) {
      throw new ProtocolViolation("it sent " + control + " to a client");
    }
    return true;
  }

  @Override
  public @Nullable MemorySegment landing(long head, long offset) {
    ContextHandler handle = contexts.get(Frame.context(head));
    return handle == null ? null : handle.landing(peer, head, offset);
  }

  @Override
  public void landed(long head, long offset, int bytes) {
    keepalive.onHeard();
    Objects.requireNonNull(contexts.get(Frame.context(head))).landed(peer, head, bytes);
  }

  @Override
  public void onLinkEnded(String reason) {
    Fault fault = end != null ? end : refusal != null ? refusal : gone(reason);
    end = fault;
    questions.forEach(question -> question.fault = fault);
    questions.clear();
    contexts.all().forEach(handle -> handle.onPeerFailed(peer, fault));
    owner.remove(this);
  }

  @Override
  public String toString() {
    return "the rank at " + HostPort.of(address);
  }

  private Fault gone(String reason) {
    String what = linked ? " is lost: " : " cannot be reached: ";
    return new Fault(ErrorClass.PROC_FAILED, this + what + reason);
  }
}
