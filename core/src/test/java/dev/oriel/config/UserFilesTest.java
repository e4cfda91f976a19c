package dev.oriel.config;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.Encryption;
import dev.oriel.wire.Handshake.Hello;
import dev.oriel.wire.Handshake.Purpose;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The secret of a job to which the user gave none. */
class UserFilesTest {
  @TempDir Path home;

  @Test
  void ranksThatStartTogetherAgreeOnOnePrivateSecret() throws IOException {
    assertThat(IntStream.range(0, 16).parallel().mapToObj(_ -> secret(home)).distinct())
        .singleElement()
        .asString()
        .hasSize(64);
    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file())))
        .isEqualTo("rw-------");
    assertThat(file().getParent().toFile().list()).hasSize(1);
  }

  @Test
  void aSecretThatOthersCanReadIsNotUsed() throws IOException {
    String exposed = secret(home);
    Files.setPosixFilePermissions(file(), PosixFilePermissions.fromString("rw-r--r--"));
    assertThat(secret(home)).hasSize(64).isNotEqualTo(exposed);
  }

  @Test
  void aUserWithoutAHomeHasASecretToo() {
    assertThat(secret(home.resolve("none"))).hasSize(64).isEqualTo(secret(home.resolve("other")));
    assertThat(home).isEmptyDirectory();
  }

  @Test
  void noKindOfJobAcceptsTheEmptySecret() {
    var hello = new Hello(1, "", 0, Hello.NO_RANK, 0, Purpose.LINK, 0, "00", Encryption.AUTO);
    String proof = new Secret("").prove(hello.statement(true, "11", ""));
    for (String rendezvous : new String[] {"", "127.0.0.1:7000", "file:" + home.resolve("job")}) {
      var variables = Map.of("HOME", home.toString(), "ORIEL_RENDEZVOUS", rendezvous);
      assertThat(
              Settings.of(variables, null).secret().accepts(proof, hello.statement(true, "11", "")))
          .isFalse();
    }
  }

  private Path file() {
    return home.resolve(".oriel/secrets/loopback");
  }

  private static String secret(Path home) {
    return UserFiles.secret(Map.of("HOME", home.toString()));
  }
}
