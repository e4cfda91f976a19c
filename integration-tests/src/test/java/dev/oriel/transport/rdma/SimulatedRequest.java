package dev.oriel.transport.rdma;

import com.ibm.disni.verbs.IbvSendWR;
import com.ibm.disni.verbs.SVCPostSend;
import java.io.IOException;

/** A kept call that posts one request of one element to a simulated queue pair. */
final class SimulatedRequest extends SVCPostSend
    implements SVCPostSend.SendWRMod, SVCPostSend.RdmaMod, SVCPostSend.SgeMod {
  private final SimulatedQueuePair qp;
  private final int opcode;
  private long id;
  private int flags;
  private long local;
  private int length;
  private int localKey;
  private long remote;
  private int remoteKey;

  SimulatedRequest(SimulatedQueuePair qp, IbvSendWR request) {
    this.qp = qp;
    opcode = request.getOpcode();
  }

  @Override
  public SVCPostSend execute() throws IOException {
    qp.post(this);
    return this;
  }

  @Override
  public boolean isValid() {
    return true;
  }

  @Override
  public SVCPostSend free() {
    return this;
  }

  @Override
  public SendWRMod getWrMod(int index) {
    return this;
  }

  @Override
  public RdmaMod getRdmaMod() {
    return this;
  }

  @Override
  public SgeMod getSgeMod(int index) {
    return this;
  }

  @Override
  public int getNum_sge() {
    return 1;
  }

  @Override
  public int getOpcode() {
    return opcode;
  }

  @Override
  public int getReserved() {
    return 0;
  }

  @Override
  public void setReserved(int value) {
    throw new UnsupportedOperationException();
  }

  @Override
  public long getWr_id() {
    return id;
  }

  @Override
  public void setWr_id(long value) {
    id = value;
  }

  @Override
  public int getSend_flags() {
    return flags;
  }

  @Override
  public void setSend_flags(int value) {
    flags = value;
  }

  @Override
  public long getAddr() {
    return local;
  }

  @Override
  public void setAddr(long value) {
    local = value;
  }

  @Override
  public int getLength() {
    return length;
  }

  @Override
  public void setLength(int value) {
    length = value;
  }

  @Override
  public int getLkey() {
    return localKey;
  }

  @Override
  public void setLkey(int value) {
    localKey = value;
  }

  @Override
  public long getRemote_addr() {
    return remote;
  }

  @Override
  public void setRemote_addr(long value) {
    remote = value;
  }

  @Override
  public int getRkey() {
    return remoteKey;
  }

  @Override
  public void setRkey(int value) {
    remoteKey = value;
  }
}
