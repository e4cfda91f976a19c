package dev.oriel.transport.rdma;

import com.ibm.disni.verbs.IbvQP;
import com.ibm.disni.verbs.IbvSendWR;
import com.ibm.disni.verbs.SVCPostSend;
import java.io.IOException;
import java.util.ArrayList;

/**
 * Work requests and their ids. An id holds the link's serial number and the kind of request, which
 * a failed completion does not otherwise tell, and in the rest a count.
 */
final class Request {
  static final int RECEIVE = 0;
  static final int MESSAGE = 1;
  static final int END = 2;
  static final int TRANSFER = 3;

  private static final int KIND_SHIFT = 16;

  private Request() {}

  static long id(int serial, int kind, int count) {
    return (long) serial << Integer.SIZE | (long) kind << KIND_SHIFT | count;
  }

  static int serial(long id) {
    return (int) (id >>> Integer.SIZE);
  }

  static int kind(long id) {
    return (int) id >>> KIND_SHIFT;
  }

  static int count(long id) {
    return (int) id & ((1 << KIND_SHIFT) - 1);
  }

  /** Returns a call to keep, which posts one request for each opcode. Only those cannot change. */
  static SVCPostSend chain(IbvQP qp, Pinned buffer, int... opcodes) throws IOException {
    var requests = new ArrayList<IbvSendWR>();
    for (int opcode : opcodes) {
      var request = new IbvSendWR();
      request.setOpcode(opcode);
      request.setSg_list(buffer.list(0, 0));
      request.setNum_sge(1);
      requests.add(request);
    }
    return qp.postSend(requests, null);
  }

  static void fill(SVCPostSend.SendWRMod request, long id, int flags, long address, int length) {
    request.setWr_id(id);
    request.setSend_flags(flags);
    request.getSgeMod(0).setAddr(address);
    request.getSgeMod(0).setLength(length);
  }
}
