package mpi;

import dev.oriel.Communicator;
import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import java.nio.Buffer;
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
        () -> {
          Communicator live = live();
          Payload out = payload(sendBuf, sendCount, sendType, dest, Use.READ);
          Payload in = payload(recvBuf, recvCount, recvType, source, Use.WRITE);
          return Profiling.once(
              "sendReceive",
              live,
              () -> {
                // Refuses a bad source or tag while nothing has been sent (H5).
                var _ = live.iprobe(source, recvTag);
                return receiveDuring(
                    live.isend(dest, sendTag, out.bytes), live, in, source, recvTag);
              },
              dest,
              sendTag,
              out.bytes,
              source,
              recvTag,
              in.bytes);
        });
  }

  /** Starts a {@code send}. Leave the buffer unchanged until the request is complete. */
  public Request iSend(Buffer buf, int count, Datatype type, int dest, int tag)
      throws MPIException {
    return new Request(
        this,
        call(() -> live().isend(dest, tag, payload(buf, count, type, dest, Use.READ).bytes)),
        null);
  }

  /** Starts a {@code recv}. Leave the buffer alone until the request is complete. */
  public Request iRecv(Buffer buf, int count, Datatype type, int source, int tag)
      throws MPIException {
    return call(
        () -> {
          Communicator live = live();
          Payload in = payload(buf, count, type, source, Use.WRITE);
          return new Request(this, live.ireceive(source, tag, in.bytes), in);
        });
  }

  /** Waits for a matching message and returns its envelope, without receiving it. */
  public Status probe(int source, int tag) throws MPIException {
    return new Status(call(() -> live().probe(source, tag)));
  }

  /** As {@code probe} if a matching message has arrived. Otherwise returns null. */
  public @Nullable Status iProbe(int source, int tag) throws MPIException {
    return call(() -> live().iprobe(source, tag)).map(Status::new).orElse(null);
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
    dev.oriel.Status status = live.receive(source, tag, in.bytes);
    in.store(status.byteSize());
    return new Status(status);
  }

  private static Payload payload(Object buf, int count, Datatype type, int peer, Use use) {
    return Payload.of(buf, peer == MPI.PROC_NULL ? Math.min(count, 0) : count, type, use);
  }
}
