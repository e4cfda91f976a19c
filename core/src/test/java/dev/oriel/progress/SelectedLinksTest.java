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
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class SelectedLinksTest implements PeerListener {
  private final Platform platform = new Platform() {};
  private final Engine engine = new Engine(new EngineLock(platform));
  private final AgentHints agent = new AgentHints(List.of());
  private final Links links =
      new Links(engine, new Chunks(), new Tasks(platform, agent), agent, new Membership(0, 2));
  private final Link socket = new Loopback();

  @BeforeEach
  void openRing() {
    links.open(null, this, _ -> {});
    Link ring =
        new RingLink(
            socket, Arena.ofAuto().allocate(RingLink.fileBytes(2), 64), Arena.ofAuto(), true);
    engine.locked(() -> links.linked(1, Transport.AUTO, ring, new Inbox(0)));
  }

  @Test
  void aCallerThatTakesARingsSignalWakesTheAgentToAskForAnother() {
    agent.summoned = false;
    agent.dozing = true;
    engine.locked(() -> links.onSelected(socket));
    assertThat(agent.summoned).isTrue();
  }

  @Test
  void anAgentThatTakesARingsSignalHasASleepingCallerLookAgain() {
    engine.changed = false;
    engine.locked(() -> links.serve(socket));
    assertThat(engine.changed).isTrue();
  }

  @Override
  public void onLinkOpened(int peer) {}

  @Override
  public void onLinkEnded(int peer, String reason) {}
}
