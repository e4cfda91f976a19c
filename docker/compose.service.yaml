# A service of two ranks, and a client that counts a visit on each. From the repository's root,
# after ./oriel has built the jars:
#   docker compose -f docker/compose.service.yaml up --build
# and for another visit:
#   docker compose -f docker/compose.service.yaml run --rm client
name: oriel-service

# The defaults are test secrets, known to all. Set your own on a host that others use.
x-for-clients: &for-clients
  ORIEL_CLIENT_SECRET: ${ORIEL_CLIENT_SECRET:-test-only-for-clients}

x-for-ranks: &for-ranks
  <<: *for-clients
  ORIEL_SECRET: ${ORIEL_SECRET:-test-only-not-a-secret}
  ORIEL_SIZE: 2
  ORIEL_RENDEZVOUS: rank0:7400

x-container: &container
  image: oriel:local-jdk
  pull_policy: never
  cap_drop: [ALL]
  command: oriel serve --listen 0.0.0.0:7500 --window visits=8

services:
  rank0:
    <<: *container
    build:
      context: ..
      dockerfile: docker/Dockerfile
      # A JDK, because the client is a source file.
      args: {BASE_IMAGE: "${BASE_IMAGE:-eclipse-temurin:25-jdk}"}
    environment: {<<: *for-ranks, ORIEL_RANK: 0}
  rank1:
    <<: *container
    depends_on: [rank0]
    environment: {<<: *for-ranks, ORIEL_RANK: 1}
  client:
    <<: *container
    depends_on: [rank0, rank1]
    command: java /app/Visit.java rank0:7500
    volumes: [./Visit.java:/app/Visit.java:ro]
    environment: {<<: *for-clients, ORIEL_CONNECT_TIMEOUT: 1m}
