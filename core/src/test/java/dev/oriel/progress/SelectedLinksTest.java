package dev.oriel.progress;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.Transport;
import dev.oriel.membership.Membership;
import dev.oriel.shm.RingLink;
import dev.oriel.spi.Link;
import dev.oriel.support.Platform;
import dev.oriel.wire.Chunks;
import dev.oriel.wire.Inbox;
import dev.oriel.wire.Loopback;
import java.lang.foreign.Arena;
import java.util.List;
import org.junit.jupiter.api.Test;

class SelectedLinksTest implements PeerListener {
  @Test
  void aCallerThatTakesARingsSignalWakesTheAgentToAskForAnother() {
    var platform = new Platform() {};
    var engine = new Engine(new EngineLock(platform));
    var agent = new AgentHints(List.of());
    var links =
        new Links(engine, new Chunks(), new Tasks(platform, agent), agent, new Membership(0, 2));
    links.open(null, this, _ -> {});
    Link socket = new Loopback();
    try (Arena arena = Arena.ofConfined()) {
      Link ring = new RingLink(socket, arena.allocate(RingLink.fileBytes(2), 64), arena, true);
      engine.locked(() -> links.linked(1, Transport.AUTO, ring, new Inbox(0)));
      agent.summoned = false;
      agent.dozing = true;

      engine.locked(() -> links.onSelected(socket));

      assertThat(agent.summoned).isTrue();
    }
  }

  @Override
  public void onLinkOpened(int peer) {}

  @Override
  public void onLinkEnded(int peer, String reason) {}
}
