package dev.oriel.transport.rdma.verbs;

import com.ibm.disni.verbs.IbvRecvWR;
import com.ibm.disni.verbs.SVCPostRecv;
import dev.oriel.transport.rdma.verbs.Handles.QueuePair;
import java.io.IOException;
import java.util.List;

/** A kept call of {@code ibv_post_recv}. */
final class PostReceive extends SVCPostRecv {
  private final Chain chain;
  private final long[] ids;

  PostReceive(Native c, QueuePair qp, List<IbvRecvWR> list) {
    int elements = list.stream().mapToInt(request -> request.getSg_list().size()).sum();
    chain = new Chain(c, qp, Abi.CONTEXT_POST_RECV, Abi.RECV, list.size(), elements);
    ids = new long[list.size()];
    for (int i = 0; i < ids.length; i++) {
      IbvRecvWR request = list.get(i);
      long at = chain.request(i);
      ids[i] = request.getWr_id();
      Abi.RECV_WR_ID.set(at, ids[i]);
      Abi.RECV_NEXT.set(at, i + 1 < ids.length ? chain.request(i + 1) : 0);
      Abi.RECV_SG_LIST.set(at, chain.add(request.getSg_list()));
      Abi.RECV_NUM_SGE.set(at, request.getSg_list().size());
    }
  }

  @Override
  public RecvWRMod getWrMod(int index) {
    return () -> ids[index];
  }

  @Override
  public SVCPostRecv execute() throws IOException {
    chain.post();
    return this;
  }

  @Override
  public boolean isValid() {
    return chain.isValid();
  }

  @Override
  public SVCPostRecv free() {
    return this;
  }
}
