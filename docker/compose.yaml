# Four ranks, one container each. From the repository's root, after ./oriel has built the jars:
#   docker compose -f docker/compose.yaml up --build
# To run your own program in place of the demo:
#   APP_JAR=$PWD/solver.jar APP_COMMAND='java @/opt/oriel/jvm.options com.example.Solver' \
#     docker compose ...
name: oriel

x-settings: &settings
  ORIEL_SIZE: 4
  ORIEL_RENDEZVOUS: rank0:7400
  # The default is a test secret, known to all. Set your own on a host that others use.
  ORIEL_SECRET: ${ORIEL_SECRET:-test-only-not-a-secret}
  ORIEL_TRANSPORT: ${ORIEL_TRANSPORT:-auto}

x-rank: &rank
  image: oriel:local
  pull_policy: never
  command: ${APP_COMMAND:-oriel demo}
  volumes:
    - ${APP_JAR:-/dev/null}:/app/app.jar:ro
  cap_drop: [ALL]
  # A rank that fails comes back, and joins once the survivors call replaceFailed. Docker does not
  # restart a container after `docker kill` or `docker stop`: follow those with `docker start`.
  restart: ${APP_RESTART:-on-failure:3}
  # Not needed, but a JVM waits 10 s before it looks up again a name that it did not find.
  depends_on: [rank0]

services:
  rank0:
    <<: *rank
    depends_on: []
    build:
      context: ..
      dockerfile: docker/Dockerfile
      args: [BASE_IMAGE]
    environment: {<<: *settings, ORIEL_RANK: 0}
  rank1:
    <<: *rank
    environment: {<<: *settings, ORIEL_RANK: 1}
  rank2:
    <<: *rank
    environment: {<<: *settings, ORIEL_RANK: 2}
  rank3:
    <<: *rank
    environment: {<<: *settings, ORIEL_RANK: 3}
