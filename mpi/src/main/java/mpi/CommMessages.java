package mpi;

import dev.oriel.Communicator;
import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import java.lang.foreign.MemorySegment;
import java.nio.Buffer;
import java.util.function.Function;
import java.util.function.Supplier;
import mpi.Payload.Use;
import org.jspecify.annotations.Nullable;

/** The tagged messages of a {@link Comm}. */
abstract class CommMessages extends Guarded {
  @Override
  abstract Communicator live();

  /** Sends a message, and returns once the buffer is free. A large one waits for its receiver. */
  public void send(Object buf, int count, Datatype type, int dest, int tag) throws MPIException {
    run(() -> live().send(dest, tag, payload(buf, count, type, dest, Use.READ).bytes));
  }

  /** As {@code send}, but returns only once a receive has matched the message. */
  public void sSend(Object buf, int count, Datatype type, int dest, int tag) throws MPIException {
    run(() -> live().ssend(dest, tag, payload(buf, count, type, dest, Use.READ).bytes));
  }

  /** As {@code send}, but sends a copy, and so never waits for the receiver. */
  public void bSend(Object buf, int count, Datatype type, int dest, int tag) throws MPIException {
    run(() -> BufferedSends.send(live(), dest, tag, payload(buf, count, type, dest, Use.READ)));
  }

  /** The same as {@code send}: the receive need not have started. */
  public void rSend(Object buf, int count, Datatype type, int dest, int tag) throws MPIException {
    send(buf, count, type, dest, tag);
  }

  /** Waits for a message of at most {@code count} items. */
  public Status recv(Object buf, int count, Datatype type, int source, int tag)
      throws MPIException {
    return call(() -> receive(live(), payload(buf, count, type, source, Use.WRITE), source, tag));
  }

  /** Sends one message and receives another, with no risk that the two wait for each other. */
  public Status sendRecv(
      Object sendBuf,
      int sendCount,
      Datatype sendType,
      int dest,
      int sendTag,
      Object recvBuf,
      int recvCount,
      Datatype recvType,
      int source,
      int recvTag)
      throws MPIException {
    return call(
        () ->
            exchange(
                live(),
                payload(sendBuf, sendCount, sendType, dest, Use.READ).bytes,
                dest,
                sendTag,
                payload(recvBuf, recvCount, recvType, source, Use.WRITE),
                source,
                recvTag));
  }

  /** As {@code sendRecv}, with one buffer for both messages. */
  public Status sendRecvReplace(
      Object buf, int count, Datatype type, int dest, int sendTag, int source, int recvTag)
      throws MPIException {
    return call(
        () ->
            exchange(
                live(),
                payload(buf, count, type, dest, Use.READ).snapshot(),
                dest,
                sendTag,
                payload(buf, count, type, source, Use.WRITE),
                source,
                recvTag));
  }

  /** Starts a {@code send}. Leave the buffer unchanged until the request is complete. */
  public Request iSend(Buffer buf, int count, Datatype type, int dest, int tag)
      throws MPIException {
    return started(() -> standard(buf, count, type, dest, tag));
  }

  /** As {@code iSend}, for an {@code sSend}. */
  public Request isSend(Buffer buf, int count, Datatype type, int dest, int tag)
      throws MPIException {
    return started(() -> synchronous(buf, count, type, dest, tag));
  }

  /** Makes a {@code bSend}, and returns a request that need not wait. */
  public Request ibSend(Buffer buf, int count, Datatype type, int dest, int tag)
      throws MPIException {
    return started(() -> buffered(buf, count, type, dest, tag));
  }

  /** The same as {@code iSend}. */
  public Request irSend(Buffer buf, int count, Datatype type, int dest, int tag)
      throws MPIException {
    return iSend(buf, count, type, dest, tag);
  }

  /** Starts a {@code recv}. Leave the buffer alone until the request is complete. */
  public Request iRecv(Buffer buf, int count, Datatype type, int source, int tag)
      throws MPIException {
    return started(() -> receiving(buf, count, type, source, tag));
  }

  /** Returns an inactive request whose every start is an {@code iSend}. */
  public Prequest sendInit(Buffer buf, int count, Datatype type, int dest, int tag)
      throws MPIException {
    return persistent(
        buf, count, type, dest, Use.READ, own -> standard(buf, count, own, dest, tag));
  }

  /** Returns an inactive request whose every start is an {@code isSend}. */
  public Prequest sSendInit(Buffer buf, int count, Datatype type, int dest, int tag)
      throws MPIException {
    return persistent(
        buf, count, type, dest, Use.READ, own -> synchronous(buf, count, own, dest, tag));
  }

  /** Returns an inactive request whose every start is an {@code ibSend}. */
  public Prequest bSendInit(Buffer buf, int count, Datatype type, int dest, int tag)
      throws MPIException {
    return persistent(
        buf, count, type, dest, Use.READ, own -> buffered(buf, count, own, dest, tag));
  }

  /** The same as {@code sendInit}. */
  public Prequest rSendInit(Buffer buf, int count, Datatype type, int dest, int tag)
      throws MPIException {
    return sendInit(buf, count, type, dest, tag);
  }

  /** Returns an inactive request whose every start is an {@code iRecv}. */
  public Prequest recvInit(Buffer buf, int count, Datatype type, int source, int tag)
      throws MPIException {
    return persistent(
        buf, count, type, source, Use.WRITE, own -> receiving(buf, count, own, source, tag));
  }

  /** Waits for a matching message and returns its envelope, without receiving it. */
  public Status probe(int source, int tag) throws MPIException {
    return new Status(call(() -> live().probe(source, tag)));
  }

  /** As {@code probe} if a matching message has arrived. Otherwise returns null. */
  public @Nullable Status iProbe(int source, int tag) throws MPIException {
    return call(() -> live().iprobe(source, tag)).map(Status::new).orElse(null);
  }

  final Request started(Supplier<Flight> starter) throws MPIException {
    return new Request(this, call(starter));
  }

  private Flight standard(Buffer buf, int count, Datatype type, int dest, int tag) {
    return Flight.send(live().isend(dest, tag, payload(buf, count, type, dest, Use.READ).bytes));
  }

  private Flight synchronous(Buffer buf, int count, Datatype type, int dest, int tag) {
    return Flight.send(live().issend(dest, tag, payload(buf, count, type, dest, Use.READ).bytes));
  }

  private Flight buffered(Buffer buf, int count, Datatype type, int dest, int tag) {
    BufferedSends.send(live(), dest, tag, payload(buf, count, type, dest, Use.READ));
    return Flight.ended(Status.empty());
  }

  private Flight receiving(Buffer buf, int count, Datatype type, int source, int tag) {
    Communicator live = live();
    Payload in = payload(buf, count, type, source, Use.WRITE);
    return Flight.receive(live.ireceive(source, tag, in.bytes), in);
  }

  /** Checks the buffer now, and gives the starter a type that the program cannot free. */
  private Prequest persistent(
      Buffer buf, int count, Datatype type, int peer, Use use, Function<Datatype, Flight> starter)
      throws MPIException {
    return call(
        () -> {
          var _ = live();
          var _ = payload(buf, count, type, peer, use);
          Datatype own = Datatype.copyOf(type);
          return new Prequest(this, () -> starter.apply(own));
        });
  }

  private static Status exchange(
      Communicator live,
      MemorySegment out,
      int dest,
      int sendTag,
      Payload in,
      int source,
      int recvTag) {
    return Profiling.once(
        "sendReceive",
        live,
        () -> {
          // Refuses a bad source or tag while nothing has been sent (H5).
          var _ = live.iprobe(source, recvTag);
          return receiveDuring(live.isend(dest, sendTag, out), live, in, source, recvTag);
        },
        dest,
        sendTag,
        out,
        source,
        recvTag,
        in.bytes);
  }

  private static Status receiveDuring(
      dev.oriel.Request sending, Communicator live, Payload in, int source, int tag) {
    try {
      Status status = receive(live, in, source, tag);
      sending.await();
      return status;
    } catch (RmaException e) {
      // The peer is alive and well, and may still be reading the send buffer.
      if (e.errorClass() == ErrorClass.TRUNCATE) {
        sending.await();
      }
      throw e;
    }
  }

  private static Status receive(Communicator live, Payload in, int source, int tag) {
    return in.received(live.receive(source, tag, in.bytes));
  }

  static Payload payload(Object buf, int count, Datatype type, int peer, Use use) {
    return Payload.of(buf, peer == MPI.PROC_NULL ? Math.min(count, 0) : count, type, use);
  }
}
