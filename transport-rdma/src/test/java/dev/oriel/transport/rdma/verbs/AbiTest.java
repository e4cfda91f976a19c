package dev.oriel.transport.rdma.verbs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Has the C compiler compare {@link Abi} with the installed headers. */
class AbiTest {
  private static final String HEADERS =
      """
      #include <errno.h>
      #include <fcntl.h>
      #include <poll.h>
      #include <stddef.h>
      #include <sys/eventfd.h>
      #include <rdma/rdma_cma.h>
      #define CHECK(condition) _Static_assert(condition, #condition);
      """;

  @TempDir Path folder;

  @Test
  void everyOffsetSizeAndConstantMatchesTheHeaders() throws Exception {
    assumeTrue(
        Files.exists(Path.of("/usr/include/rdma/rdma_cma.h"))
            && Files.exists(Path.of("/usr/bin/cc")),
        "this needs a C compiler and the headers of librdmacm");
    var checks = new StringBuilder(HEADERS);
    for (var constant : Abi.class.getDeclaredFields()) {
      checks.append(
          switch (constant.get(null)) {
            case Field(String struct, String member, int offset, int bytes) ->
                "CHECK(offsetof(struct %s, %s) == %d && sizeof(((struct %s *) 0)->%s) == %d)\n"
                    .formatted(struct, member, offset, struct, member, bytes);
            case Abi.Struct(String name, int bytes) ->
                "CHECK(sizeof(struct %s) == %d)\n".formatted(name, bytes);
            case Object value -> "CHECK(%s == %s)\n".formatted(constant.getName(), value);
          });
    }
    assertThat(checks).contains("offsetof(struct ibv_send_wr, wr.rdma.rkey)");
    Path source = Files.writeString(folder.resolve("abi.c"), checks);
    Process compiler =
        new ProcessBuilder("cc", "-fsyntax-only", source.toString())
            .redirectErrorStream(true)
            .start();
    String output = new String(compiler.getInputStream().readAllBytes(), UTF_8);
    assertThat(compiler.waitFor()).as(output).isZero();
  }
}
