package mpi;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import java.nio.Buffer;
import java.util.function.BiFunction;
import mpi.Payload.Use;
import org.jspecify.annotations.Nullable;

/** A handle for a message that a probe has set aside, so that no other receive can get it. */
public final class Message {
  private Guarded owner = MPI.COMM_WORLD;
  private dev.oriel.@Nullable Message message;
  private int source;

  /** Creates a null handle. */
  public Message() {}

  /** Waits for a matching message, makes this its handle, and returns its envelope. */
  public Status mProbe(int source, int tag, Comm comm) throws MPIException {
    return Comm.given(comm).call(() -> hold(comm.live().mprobe(source, tag), comm));
  }

  /** As {@link #mProbe} if a matching message has arrived. Otherwise returns null. */
  public @Nullable Status imProbe(int source, int tag, Comm comm) throws MPIException {
    return Comm.given(comm)
        .call(() -> comm.live().improbe(source, tag).map(found -> hold(found, comm)))
        .orElse(null);
  }

  /** Receives the message, and makes this a null handle. */
  public Status mRecv(Object buf, int count, Datatype type) throws MPIException {
    return owner.call(
        () -> take(buf, count, type, (held, in) -> in.received(held.receive(in.bytes))));
  }

  /** Starts an {@link #mRecv}. Leave the buffer alone until the request is complete. */
  public Request imRecv(Buffer buf, int count, Datatype type) throws MPIException {
    return new Request(
        owner,
        owner.call(
            () ->
                take(buf, count, type, (held, in) -> Flight.receive(held.ireceive(in.bytes), in))));
  }

  /** Returns whether this holds no message. */
  public boolean isNull() {
    return message == null;
  }

  /** Returns whether this holds the empty message that a probe of {@link MPI#PROC_NULL} finds. */
  public boolean isNoProc() {
    return message != null && source == MPI.PROC_NULL;
  }

  private Status hold(dev.oriel.Message found, Comm comm) {
    dev.oriel.Status envelope = Profiling.unseen(found::status);
    owner = comm;
    message = found;
    source = envelope.source();
    return new Status(envelope);
  }

  /** A refused buffer leaves the message for another try. */
  private <T> T take(
      Object buf, int count, Datatype type, BiFunction<dev.oriel.Message, Payload, T> receiver) {
    Session.check();
    dev.oriel.Message held = message;
    if (held == null) {
      throw new RmaException(
          ErrorClass.REQUEST, "the handle holds no message; probe for one first");
    }
    Payload in = CommMessages.payload(buf, count, type, source, Use.WRITE);
    message = null;
    return receiver.apply(held, in);
  }
}
