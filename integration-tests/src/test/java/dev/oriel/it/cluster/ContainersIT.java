package dev.oriel.it.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.abort;

import com.github.dockerjava.api.DockerClient;
import com.github.dockerjava.api.exception.DockerClientException;
import dev.oriel.it.process.Command;
import dev.oriel.it.process.Result;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.testcontainers.containers.GenericContainer;
import org.testcontainers.containers.Network;
import org.testcontainers.containers.output.OutputFrame.OutputType;
import org.testcontainers.containers.startupcheck.StartupCheckStrategy;
import org.testcontainers.containers.wait.strategy.Wait;
import org.testcontainers.lifecycle.Startables;
import org.testcontainers.utility.MountableFile;

/**
 * Jobs with a container for each rank, on the engine that DOCKER_HOST names. Without one they are
 * skipped, unless the property {@code oriel.it.containers} is true.
 */
@Timeout(value = 3, unit = TimeUnit.MINUTES)
class ContainersIT {
  private static final boolean HAS_ENGINE =
      !System.getenv().getOrDefault("DOCKER_HOST", "").isEmpty();
  private static final String NAME = "oriel-test-" + UUID.randomUUID();
  private static final String SECRET = UUID.randomUUID().toString();
  private static final int RANKS = 3;
  private static final int VICTIM = RANKS - 1;

  @TempDir static Path folder;

  private final List<GenericContainer<?>> ranks = new ArrayList<>();
  private Network network;

  enum Mishap {
    KILLED,
    PAUSED,
    DISCONNECTED
  }

  @BeforeAll
  static void buildImageAndProgram() throws IOException {
    if (!HAS_ENGINE) {
      assertThat(Boolean.getBoolean("oriel.it.containers")).as("DOCKER_HOST is needed").isFalse();
      System.out.println(
          "Skipping the container tests: DOCKER_HOST names no engine. `.ci/run containers` starts one.");
      return;
    }
    docker("build", "--build-arg", "BASE_IMAGE", "-f", "docker/Dockerfile", "-t", NAME, ".")
        .limit(Duration.ofMinutes(2))
        .run()
        .assertSuccess();
    try (var jar = new JarOutputStream(Files.newOutputStream(program()))) {
      for (Class<?> main : List.of(ContainerRank.class, ReplacedRank.class)) {
        String entry = main.getName().replace('.', '/') + ".class";
        try (var code = main.getResourceAsStream("/" + entry)) {
          jar.putNextEntry(new JarEntry(entry));
          code.transferTo(jar);
        }
      }
    }
  }

  @AfterAll
  static void removeImage() {
    if (HAS_ENGINE) {
      docker("rmi", NAME).run();
    }
  }

  @BeforeEach
  void needEngine() {
    if (!HAS_ENGINE) {
      abort("DOCKER_HOST names no engine");
    }
    network = Network.newNetwork();
  }

  @AfterEach
  void removeContainers() {
    ranks.forEach(GenericContainer::stop);
    if (network != null) {
      network.close();
    }
  }

  @Test
  void aJobRunsAcrossContainersWithoutRoot() {
    start(ContainerRank.class, "");
    ranks.forEach(rank -> assertFinishes(rank, "counted " + RANKS * ContainerRank.ADDITIONS));
    assertThat(docker("run", "--rm", NAME, "id", "-u").run().out()).isEqualTo("10001\n");
  }

  @ParameterizedTest
  @EnumSource
  void theOthersCarryOnWhenAContainerIs(Mishap mishap) {
    start(ContainerRank.class, " " + VICTIM);
    DockerClient engine = ranks.get(VICTIM).getDockerClient();
    String victim = ranks.get(VICTIM).getContainerId();
    switch (mishap) {
      case KILLED -> engine.killContainerCmd(victim).exec();
      case PAUSED -> engine.pauseContainerCmd(victim).exec();
      case DISCONNECTED ->
          engine
              .disconnectFromNetworkCmd()
              .withNetworkId(network.getId())
              .withContainerId(victim)
              .exec();
    }
    for (GenericContainer<?> survivor : ranks.subList(0, VICTIM)) {
      assertFinishes(
          survivor, "lost rank " + VICTIM + "\ncounted " + (RANKS - 1) * ContainerRank.ADDITIONS);
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {0, VICTIM})
  void aContainerThatIsKilledAndStartedAgainTakesItsOldPlace(int victim) {
    start(ReplacedRank.class, " " + victim);
    DockerClient engine = ranks.get(victim).getDockerClient();
    String container = ranks.get(victim).getContainerId();
    engine.killContainerCmd(container).exec();
    assertThat(engine.waitContainerCmd(container).start().awaitStatusCode()).isEqualTo(128 + 9);
    engine.startContainerCmd(container).exec();
    ranks.forEach(rank -> assertFinishes(rank, "1 of " + RANKS + " came late"));
  }

  @Test
  void composeStartsAFailedRankZeroAgain() {
    Command failing =
        docker()
            .env("APP_JAR", program().toString())
            .env("APP_COMMAND", "java " + ReplacedRank.class.getName() + " 0 halt");
    assertThat(compose(failing)).isEqualTo("ready\n1 of 4 came late\n");
  }

  @Test
  void composeRunsTheDemoAndThenAUsersJar() {
    String expected = Command.oriel("demo", "-n", "1").run().assertSuccess().out();
    assertThat(compose(docker())).isEqualTo(expected);
    Command ownJar =
        docker()
            .env("APP_JAR", program().toString())
            .env("APP_COMMAND", "java " + ContainerRank.class.getName());
    assertThat(compose(ownJar)).isEqualTo("ready\ncounted " + 4 * ContainerRank.ADDITIONS + "\n");
  }

  @Test
  void composeRunsAServiceAndItsClient() {
    String[] compose = {"compose", "-p", NAME, "-f", "docker/compose.service.yaml"};
    try {
      docker(compose).option("up", "--build", "--detach", "rank0", "rank1").run().assertSuccess();
      assertThat(docker(compose).option("run", "--rm", "-T", "client").run().assertSuccess().out())
          .isEqualTo("visit 1 to part 0\nvisit 1 to part 1\n");
    } finally {
      docker(compose).option("down").run();
    }
  }

  /** Returns rank 0's output, once all four ranks have succeeded. */
  private static String compose(Command docker) {
    String[] compose = {"compose", "-p", NAME, "-f", "docker/compose.yaml"};
    try {
      Result up = docker.option(compose).option("up", "--build").run().assertSuccess();
      Result statuses = docker(compose).option("ps", "-a", "--format", "{{.ExitCode}}").run();
      assertThat(statuses.outLines()).as(up.out()).containsExactly("0", "0", "0", "0");
      return docker("logs", NAME + "-rank0-1").run().out();
    } finally {
      docker(compose).option("down").run();
    }
  }

  private void start(Class<?> main, String arguments) {
    for (int rank = 0; rank < RANKS; rank++) {
      ranks.add(
          new GenericContainer<>(NAME + ":latest")
              .withNetwork(network)
              .withNetworkAliases("rank" + rank)
              .withEnv("ORIEL_RANK", Integer.toString(rank))
              .withEnv("ORIEL_SIZE", Integer.toString(RANKS))
              .withEnv("ORIEL_RENDEZVOUS", "rank0:7400")
              .withEnv("ORIEL_SECRET", SECRET)
              .withEnv("ORIEL_FAILURE_TIMEOUT", "8s")
              .withCopyToContainer(MountableFile.forHostPath(program(), 0644), "/app/rank.jar")
              // The containers start together, so rank 0's name may not resolve at first.
              .withCommand("java -Dsun.net.inetaddr.negative.ttl=0 " + main.getName() + arguments)
              // A rank may be done before the default check has seen it running.
              .withStartupCheckStrategy(new Started())
              .waitingFor(Wait.forLogMessage("ready\n", 1)));
    }
    Startables.deepStart(ranks).join();
  }

  private static final class Started extends StartupCheckStrategy {
    @Override
    public StartupStatus checkStartupState(DockerClient engine, String container) {
      return StartupStatus.SUCCESSFUL;
    }
  }

  private int awaitExit(GenericContainer<?> rank) {
    try {
      return rank.getDockerClient()
          .waitContainerCmd(rank.getContainerId())
          .start()
          .awaitStatusCode(60, TimeUnit.SECONDS);
    } catch (DockerClientException e) {
      List<String> logs = ranks.stream().map(each -> "\n" + each.getLogs()).toList();
      throw new AssertionError("rank " + ranks.indexOf(rank) + " has not ended: " + logs, e);
    }
  }

  private void assertFinishes(GenericContainer<?> rank, String output) {
    int status = awaitExit(rank);
    assertThat(status).as(rank.getLogs()).isZero();
    assertThat(rank.getLogs(OutputType.STDOUT)).isEqualTo("ready\n" + output + "\n");
    assertThat(rank.getLogs()).doesNotContain(SECRET);
  }

  private static Path program() {
    return folder.resolve("rank.jar");
  }

  private static Command docker(String... arguments) {
    return Command.of("docker").option(arguments).in(Command.ROOT);
  }
}
