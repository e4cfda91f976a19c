package dev.oriel.transport.rdma.verbs;

import com.ibm.disni.verbs.IbvSendWR;
import com.ibm.disni.verbs.SVCPostSend;
import dev.oriel.transport.rdma.verbs.Handles.QueuePair;
import java.io.IOException;
import java.util.List;

/** A kept call of {@code ibv_post_send}, for SENDs, WRITEs and READs. */
final class PostSend extends SVCPostSend {
  private final Chain chain;
  private final Request[] requests;

  PostSend(Native c, QueuePair qp, List<IbvSendWR> list) {
    int elements = list.stream().mapToInt(request -> request.getSg_list().size()).sum();
    chain = new Chain(c, qp, Abi.CONTEXT_POST_SEND, Abi.SEND, list.size(), elements);
    requests = new Request[list.size()];
    for (int i = 0; i < requests.length; i++) {
      IbvSendWR request = list.get(i);
      if (request.getOpcode() != IbvSendWR.IBV_WR_SEND
          && request.getOpcode() != IbvSendWR.IBV_WR_RDMA_WRITE
          && request.getOpcode() != IbvSendWR.IBV_WR_RDMA_READ) {
        throw new IllegalArgumentException("Oriel's provider lacks opcode " + request.getOpcode());
      }
      long at = chain.request(i);
      Abi.SEND_WR_ID.set(at, request.getWr_id());
      Abi.SEND_NEXT.set(at, i + 1 < requests.length ? chain.request(i + 1) : 0);
      Abi.SEND_SG_LIST.set(at, chain.add(request.getSg_list()));
      Abi.SEND_NUM_SGE.set(at, request.getSg_list().size());
      Abi.SEND_OPCODE.set(at, request.getOpcode());
      Abi.SEND_SEND_FLAGS.set(at, request.getSend_flags());
      Abi.SEND_REMOTE_ADDR.set(at, request.getRdma().getRemote_addr());
      Abi.SEND_RKEY.set(at, request.getRdma().getRkey());
      requests[i] = new Request(at);
    }
  }

  @Override
  public SendWRMod getWrMod(int index) {
    return requests[index];
  }

  @Override
  public SVCPostSend execute() throws IOException {
    chain.post();
    return this;
  }

  @Override
  public boolean isValid() {
    return chain.isValid();
  }

  @Override
  public SVCPostSend free() {
    return this;
  }

  private static final class Request implements SendWRMod, RdmaMod {
    private final long at;
    private final Element[] elements;
    private int reserved;

    Request(long at) {
      this.at = at;
      elements = new Element[Abi.SEND_NUM_SGE.getInt(at)];
      for (int i = 0; i < elements.length; i++) {
        elements[i] = new Element(Abi.SEND_SG_LIST.get(at) + (long) i * Abi.SGE.bytes());
      }
    }

    @Override
    public long getWr_id() {
      return Abi.SEND_WR_ID.get(at);
    }

    @Override
    public void setWr_id(long value) {
      Abi.SEND_WR_ID.set(at, value);
    }

    @Override
    public int getSend_flags() {
      return Abi.SEND_SEND_FLAGS.getInt(at);
    }

    @Override
    public void setSend_flags(int value) {
      Abi.SEND_SEND_FLAGS.set(at, value);
    }

    @Override
    public int getNum_sge() {
      return Abi.SEND_NUM_SGE.getInt(at);
    }

    @Override
    public int getOpcode() {
      return Abi.SEND_OPCODE.getInt(at);
    }

    @Override
    public long getRemote_addr() {
      return Abi.SEND_REMOTE_ADDR.get(at);
    }

    @Override
    public void setRemote_addr(long value) {
      Abi.SEND_REMOTE_ADDR.set(at, value);
    }

    @Override
    public int getRkey() {
      return Abi.SEND_RKEY.getInt(at);
    }

    @Override
    public void setRkey(int value) {
      Abi.SEND_RKEY.set(at, value);
    }

    @Override
    public int getReserved() {
      return reserved;
    }

    @Override
    public void setReserved(int value) {
      reserved = value;
    }

    @Override
    public RdmaMod getRdmaMod() {
      return this;
    }

    @Override
    public SgeMod getSgeMod(int index) {
      return elements[index];
    }
  }

  private record Element(long at) implements SgeMod {
    @Override
    public long getAddr() {
      return Abi.SGE_ADDR.get(at);
    }

    @Override
    public void setAddr(long value) {
      Abi.SGE_ADDR.set(at, value);
    }

    @Override
    public int getLength() {
      return Abi.SGE_LENGTH.getInt(at);
    }

    @Override
    public void setLength(int value) {
      Abi.SGE_LENGTH.set(at, value);
    }

    @Override
    public int getLkey() {
      return Abi.SGE_LKEY.getInt(at);
    }

    @Override
    public void setLkey(int value) {
      Abi.SGE_LKEY.set(at, value);
    }
  }
}
