package dev.oriel.comm;

import dev.oriel.Message;
import dev.oriel.Messages;
import dev.oriel.Request;
import dev.oriel.Status;
import dev.oriel.comm.MessageCalls.Probed;
import dev.oriel.progress.Engine;
import dev.oriel.request.Futures;
import dev.oriel.request.Owner;
import dev.oriel.request.PendingRequest;
import dev.oriel.request.Work;
import java.util.Optional;

/** The tagged messages of a communicator. */
public abstract class MessageFacade extends Owner implements Messages {
  private final Engine engine;
  private final Futures futures;
  private final MessageCalls messages;

  protected MessageFacade(Engine engine, Futures futures, Channel channel) {
    this.engine = engine;
    this.futures = futures;
    messages = new MessageCalls(engine, channel);
  }

  @Override
  public void send(int destination, int tag, Object data) {
    try {
      checkUsable();
      messages.send(destination, tag, data, false);
    } catch (RuntimeException e) {
      throw failure("send", e);
    }
  }

  @Override
  public void ssend(int destination, int tag, Object data) {
    run("ssend", () -> messages.send(destination, tag, data, true));
  }

  @Override
  public Status receive(int source, int tag, Object buffer) {
    try {
      checkUsable();
      return messages.receive(source, tag, buffer, null);
    } catch (RuntimeException e) {
      throw failure("receive", e);
    }
  }

  @Override
  public Request isend(int destination, int tag, Object data) {
    return call("isend", () -> request(messages.startSend(destination, tag, data, false)));
  }

  @Override
  public Request issend(int destination, int tag, Object data) {
    return call("issend", () -> request(messages.startSend(destination, tag, data, true)));
  }

  @Override
  public Request ireceive(int source, int tag, Object buffer) {
    return call("ireceive", () -> request(messages.startReceive(source, tag, buffer, null)));
  }

  @Override
  public Status probe(int source, int tag) {
    return probe("probe", source, tag, true, false).orElseThrow().status;
  }

  @Override
  public Optional<Status> iprobe(int source, int tag) {
    return probe("iprobe", source, tag, false, false).map(probed -> probed.status);
  }

  @Override
  public Message mprobe(int source, int tag) {
    return new Matched(probe("mprobe", source, tag, true, true).orElseThrow());
  }

  @Override
  public Optional<Message> improbe(int source, int tag) {
    return probe("improbe", source, tag, false, true).map(Matched::new);
  }

  private Optional<Probed> probe(String name, int source, int tag, boolean waits, boolean takes) {
    return call(name, () -> Optional.ofNullable(messages.probe(source, tag, waits, takes)));
  }

  protected final Request request(Work work) {
    return new PendingRequest(engine, futures, this, work);
  }

  /** It outlives its communicator, as a pending receive does. */
  private final class Matched implements Message {
    private final Probed probed;

    Matched(Probed probed) {
      this.probed = probed;
    }

    @Override
    public Status status() {
      return probed.status;
    }

    @Override
    public Status receive(Object buffer) {
      try {
        engine.checkOpen();
        return messages.receive(status().source(), status().tag(), buffer, probed);
      } catch (RuntimeException e) {
        throw failure("receive", e);
      }
    }

    @Override
    public Request ireceive(Object buffer) {
      try {
        engine.checkOpen();
        return request(messages.startReceive(status().source(), status().tag(), buffer, probed));
      } catch (RuntimeException e) {
        throw failure("ireceive", e);
      }
    }

    @Override
    public String toString() {
      return "a message with " + status() + " on " + MessageFacade.this;
    }
  }
}
