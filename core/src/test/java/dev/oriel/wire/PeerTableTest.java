package dev.oriel.wire;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class PeerTableTest {
  @Test
  void findsPeersWhoseIdsCollideAndListsThemInOrder() {
    var table = new PeerTable<Integer>();
    List<Integer> ids = IntStream.range(0, 100).map(i -> (i % 3) + (i << 20)).boxed().toList();
    ids.reversed().forEach(id -> table.add(id, id));
    assertThat(ids).allMatch(id -> id.equals(table.get(id)));
    assertThat(table.get(3)).isNull();
    assertThat(table.values()).isEqualTo(ids);
  }
}
