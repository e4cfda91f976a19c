# Passes the host's RDMA devices to the ranks of compose.yaml:
#   BASE_IMAGE=... ORIEL_SECRET=... \
#     docker compose -f docker/compose.yaml -f docker/compose.rdma.yaml up --build
# BASE_IMAGE must hold libibverbs, librdmacm and the adapter's provider.

x-rdma: &rdma
  # The RDMA connection manager finds an adapter by its IP address, which is the host's.
  network_mode: host
  devices: [/dev/infiniband]
  ulimits:
    memlock: -1
  environment:
    ORIEL_RENDEZVOUS: localhost:7400
    ORIEL_RDMA_INTERFACE: ${ORIEL_RDMA_INTERFACE:-}
    ORIEL_SECRET: ${ORIEL_SECRET:?the test secret will not do on the host's network}
    ORIEL_TRANSPORT: ${ORIEL_TRANSPORT:-rdma}

services:
  rank0: *rdma
  rank1: *rdma
  rank2: *rdma
  rank3: *rdma
