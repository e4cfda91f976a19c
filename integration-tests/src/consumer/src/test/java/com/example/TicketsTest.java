package com.example;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.oriel.Transport;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class TicketsTest {
  @Test
  void fourRanksDrawEightTickets() {
    assertEquals(Set.of(0L, 1L, 2L, 3L, 4L, 5L, 6L, 7L), Tickets.draw(Transport.TCP));
    assertEquals(Set.of(0L, 1L, 2L, 3L, 4L, 5L, 6L, 7L), Tickets.draw(Transport.SHM));
  }

  @Test
  void theOnlyNettyOrProtobufIsTheProjectsOwn() {
    String own = "-" + System.getProperty("other.version") + ".jar";
    String path =
        System.getProperty("java.class.path") + ":" + System.getProperty("jdk.module.path");
    assertEquals(1, Stream.of(path.split(":")).filter(jar -> jar.endsWith(own)).limit(1).count());
    assertEquals(
        List.of(),
        Stream.of(path.split(":"))
            .filter(jar -> jar.matches(".*/(netty|protobuf)-[^/]*") && !jar.endsWith(own))
            .toList());
  }
}
