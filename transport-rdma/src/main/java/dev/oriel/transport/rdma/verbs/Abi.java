package dev.oriel.transport.rdma.verbs;

/**
 * What this provider needs of rdma-core's binary interface on 64-bit Linux. {@code AbiTest} has the
 * C compiler check every line against the installed headers.
 */
final class Abi {
  /** A struct that the provider allocates. */
  record Struct(String name, int bytes) {}

  static final int IBV_QP_ACCESS_FLAGS = 8;
  static final int IBV_PORT_ACTIVE = 4;
  static final int IBV_QP_MIN_RNR_TIMER = 32768;
  static final int IBV_TRANSPORT_IWARP = 1;
  static final int IBV_EVENT_CQ_ERR = 0;
  static final int IBV_EVENT_QP_FATAL = 1;
  static final int IBV_EVENT_QP_REQ_ERR = 2;
  static final int IBV_EVENT_QP_ACCESS_ERR = 3;
  static final int IBV_EVENT_DEVICE_FATAL = 8;
  static final int IBV_EVENT_PORT_ACTIVE = 9;
  static final int IBV_EVENT_PORT_ERR = 10;
  static final int IBV_EVENT_SRQ_ERR = 14;
  static final int RDMA_OPTION_ID = 0;
  static final int RDMA_OPTION_ID_TOS = 0;
  static final int RDMA_OPTION_ID_ACK_TIMEOUT = 3;
  static final int RDMA_MAX_RESP_RES = 255;
  static final int RDMA_MAX_INIT_DEPTH = 255;
  static final int AF_INET = 2;
  static final int POLLIN = 1;
  static final int F_SETFL = 4;
  static final int O_NONBLOCK = 2048;
  static final int EFD_CLOEXEC = 524288;
  static final int EAGAIN = 11;
  static final int ENOMEM = 12;
  static final int EPERM = 1;

  static final Field CONTEXT_POLL_CQ = new Field("ibv_context", "ops.poll_cq", 96, 8);
  static final Field CONTEXT_REQ_NOTIFY_CQ = new Field("ibv_context", "ops.req_notify_cq", 104, 8);
  static final Field CONTEXT_POST_SEND = new Field("ibv_context", "ops.post_send", 208, 8);
  static final Field CONTEXT_POST_RECV = new Field("ibv_context", "ops.post_recv", 216, 8);
  static final Field CONTEXT_CMD_FD = new Field("ibv_context", "cmd_fd", 264, 4);
  static final Field CONTEXT_ASYNC_FD = new Field("ibv_context", "async_fd", 268, 4);
  static final Field CONTEXT_DEVICE = new Field("ibv_context", "device", 0, 8);
  static final Field CONTEXT_POST_SRQ_RECV = new Field("ibv_context", "ops.post_srq_recv", 168, 8);
  static final Field CONTEXT_NUM_COMP_VECTORS =
      new Field("ibv_context", "num_comp_vectors", 272, 4);

  static final Struct DEVICE = new Struct("ibv_device_attr", 232);
  static final Field DEVICE_MAX_MR_SIZE = new Field("ibv_device_attr", "max_mr_size", 80, 8);
  static final Field DEVICE_MAX_QP = new Field("ibv_device_attr", "max_qp", 108, 4);
  static final Field DEVICE_MAX_QP_WR = new Field("ibv_device_attr", "max_qp_wr", 112, 4);
  static final Field DEVICE_MAX_CQE = new Field("ibv_device_attr", "max_cqe", 132, 4);
  static final Field DEVICE_MAX_QP_RD_ATOM = new Field("ibv_device_attr", "max_qp_rd_atom", 144, 4);
  static final Field DEVICE_MAX_QP_INIT_RD_ATOM =
      new Field("ibv_device_attr", "max_qp_init_rd_atom", 156, 4);
  static final Field DEVICE_MAX_SRQ = new Field("ibv_device_attr", "max_srq", 212, 4);
  static final Field DEVICE_MAX_SRQ_WR = new Field("ibv_device_attr", "max_srq_wr", 216, 4);
  static final Field DEVICE_TRANSPORT = new Field("ibv_device", "transport_type", 20, 4);

  static final Struct PORT = new Struct("ibv_port_attr", 52);
  static final Field PORT_STATE = new Field("ibv_port_attr", "state", 0, 4);
  static final Field PORT_MAX_MSG_SZ = new Field("ibv_port_attr", "max_msg_sz", 20, 4);
  static final Field PORT_ACTIVE_WIDTH = new Field("ibv_port_attr", "active_width", 43, 1);
  static final Field PORT_ACTIVE_SPEED = new Field("ibv_port_attr", "active_speed", 44, 1);

  static final Struct ASYNC = new Struct("ibv_async_event", 16);
  static final Field ASYNC_ELEMENT = new Field("ibv_async_event", "element.qp", 0, 8);
  static final Field ASYNC_PORT = new Field("ibv_async_event", "element.port_num", 0, 4);
  static final Field ASYNC_TYPE = new Field("ibv_async_event", "event_type", 8, 4);

  static final Struct SRQ_INIT = new Struct("ibv_srq_init_attr", 24);
  static final Field SRQ_INIT_MAX_WR = new Field("ibv_srq_init_attr", "attr.max_wr", 8, 4);
  static final Field SRQ_INIT_MAX_SGE = new Field("ibv_srq_init_attr", "attr.max_sge", 12, 4);

  static final Field COMPLETIONS_FD = new Field("ibv_comp_channel", "fd", 8, 4);

  static final Field MR_HANDLE = new Field("ibv_mr", "handle", 32, 4);
  static final Field MR_LKEY = new Field("ibv_mr", "lkey", 36, 4);
  static final Field MR_RKEY = new Field("ibv_mr", "rkey", 40, 4);

  static final Field QP_CONTEXT = new Field("ibv_qp", "context", 0, 8);
  static final Field QP_QP_NUM = new Field("ibv_qp", "qp_num", 52, 4);

  static final Struct QP_ATTR = new Struct("ibv_qp_attr", 144);
  static final Field QP_ATTR_QP_ACCESS_FLAGS = new Field("ibv_qp_attr", "qp_access_flags", 32, 4);
  static final Field QP_ATTR_MIN_RNR_TIMER = new Field("ibv_qp_attr", "min_rnr_timer", 128, 1);

  static final Struct INIT = new Struct("ibv_qp_init_attr", 64);
  static final Field INIT_SEND_CQ = new Field("ibv_qp_init_attr", "send_cq", 8, 8);
  static final Field INIT_RECV_CQ = new Field("ibv_qp_init_attr", "recv_cq", 16, 8);
  static final Field INIT_SRQ = new Field("ibv_qp_init_attr", "srq", 24, 8);
  static final Field INIT_MAX_SEND_WR = new Field("ibv_qp_init_attr", "cap.max_send_wr", 32, 4);
  static final Field INIT_MAX_RECV_WR = new Field("ibv_qp_init_attr", "cap.max_recv_wr", 36, 4);
  static final Field INIT_MAX_SEND_SGE = new Field("ibv_qp_init_attr", "cap.max_send_sge", 40, 4);
  static final Field INIT_MAX_RECV_SGE = new Field("ibv_qp_init_attr", "cap.max_recv_sge", 44, 4);
  static final Field INIT_MAX_INLINE_DATA =
      new Field("ibv_qp_init_attr", "cap.max_inline_data", 48, 4);
  static final Field INIT_QP_TYPE = new Field("ibv_qp_init_attr", "qp_type", 52, 4);
  static final Field INIT_SQ_SIG_ALL = new Field("ibv_qp_init_attr", "sq_sig_all", 56, 4);

  static final Struct SGE = new Struct("ibv_sge", 16);
  static final Field SGE_ADDR = new Field("ibv_sge", "addr", 0, 8);
  static final Field SGE_LENGTH = new Field("ibv_sge", "length", 8, 4);
  static final Field SGE_LKEY = new Field("ibv_sge", "lkey", 12, 4);

  static final Struct SEND = new Struct("ibv_send_wr", 128);
  static final Field SEND_WR_ID = new Field("ibv_send_wr", "wr_id", 0, 8);
  static final Field SEND_NEXT = new Field("ibv_send_wr", "next", 8, 8);
  static final Field SEND_SG_LIST = new Field("ibv_send_wr", "sg_list", 16, 8);
  static final Field SEND_NUM_SGE = new Field("ibv_send_wr", "num_sge", 24, 4);
  static final Field SEND_OPCODE = new Field("ibv_send_wr", "opcode", 28, 4);
  static final Field SEND_SEND_FLAGS = new Field("ibv_send_wr", "send_flags", 32, 4);
  static final Field SEND_REMOTE_ADDR = new Field("ibv_send_wr", "wr.rdma.remote_addr", 40, 8);
  static final Field SEND_RKEY = new Field("ibv_send_wr", "wr.rdma.rkey", 48, 4);

  static final Struct RECV = new Struct("ibv_recv_wr", 32);
  static final Field RECV_WR_ID = new Field("ibv_recv_wr", "wr_id", 0, 8);
  static final Field RECV_NEXT = new Field("ibv_recv_wr", "next", 8, 8);
  static final Field RECV_SG_LIST = new Field("ibv_recv_wr", "sg_list", 16, 8);
  static final Field RECV_NUM_SGE = new Field("ibv_recv_wr", "num_sge", 24, 4);

  static final Struct WC = new Struct("ibv_wc", 48);
  static final Field WC_WR_ID = new Field("ibv_wc", "wr_id", 0, 8);
  static final Field WC_STATUS = new Field("ibv_wc", "status", 8, 4);
  static final Field WC_OPCODE = new Field("ibv_wc", "opcode", 12, 4);
  static final Field WC_VENDOR_ERR = new Field("ibv_wc", "vendor_err", 16, 4);
  static final Field WC_BYTE_LEN = new Field("ibv_wc", "byte_len", 20, 4);
  static final Field WC_QP_NUM = new Field("ibv_wc", "qp_num", 28, 4);

  static final Field EVENTS_FD = new Field("rdma_event_channel", "fd", 0, 4);

  static final Field ID_VERBS = new Field("rdma_cm_id", "verbs", 0, 8);
  static final Field ID_QP = new Field("rdma_cm_id", "qp", 24, 8);
  static final Field ID_SRC_ADDR = new Field("rdma_cm_id", "route.addr.src_addr", 32, 16);
  static final Field ID_DST_ADDR = new Field("rdma_cm_id", "route.addr.dst_addr", 160, 16);
  static final Field ID_PORT_NUM = new Field("rdma_cm_id", "port_num", 348, 1);

  static final Struct CONN = new Struct("rdma_conn_param", 24);
  static final Field CONN_PRIVATE_DATA = new Field("rdma_conn_param", "private_data", 0, 8);
  static final Field CONN_PRIVATE_DATA_LEN = new Field("rdma_conn_param", "private_data_len", 8, 1);
  static final Field CONN_RESPONDER_RESOURCES =
      new Field("rdma_conn_param", "responder_resources", 9, 1);
  static final Field CONN_INITIATOR_DEPTH = new Field("rdma_conn_param", "initiator_depth", 10, 1);
  static final Field CONN_RETRY_COUNT = new Field("rdma_conn_param", "retry_count", 12, 1);
  static final Field CONN_RNR_RETRY_COUNT = new Field("rdma_conn_param", "rnr_retry_count", 13, 1);

  static final Field EVENT_ID = new Field("rdma_cm_event", "id", 0, 8);
  static final Field EVENT_LISTEN_ID = new Field("rdma_cm_event", "listen_id", 8, 8);
  static final Field EVENT_EVENT = new Field("rdma_cm_event", "event", 16, 4);
  static final Field EVENT_STATUS = new Field("rdma_cm_event", "status", 20, 4);
  static final Field EVENT_PRIVATE_DATA =
      new Field("rdma_cm_event", "param.conn.private_data", 24, 8);
  static final Field EVENT_PRIVATE_DATA_LEN =
      new Field("rdma_cm_event", "param.conn.private_data_len", 32, 1);

  static final Struct POLL = new Struct("pollfd", 8);

  private Abi() {}
}
