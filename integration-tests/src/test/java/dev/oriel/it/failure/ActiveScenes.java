package dev.oriel.it.failure;

import static dev.oriel.LockType.EXCLUSIVE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.Epoch;
import dev.oriel.Group;
import java.util.List;

/** The victim's roles in fence and post/start epochs. */
final class ActiveScenes {
  private enum Role {
    /** It has an access epoch open, whose end the survivors wait for. */
    HOLDER,
    /** It waits for a call that the owner makes only after the failure. */
    WAITER,
    /** The survivors operate on its part. */
    TARGET
  }

  private ActiveScenes() {}

  static List<Scene> of(Round round) {
    return List.of(
        new Fence(round, Role.HOLDER),
        new Fence(round, Role.WAITER),
        new Fence(round, Role.TARGET),
        new PostStart(round, Role.HOLDER),
        new PostStart(round, Role.WAITER),
        new PostStart(round, Role.TARGET));
  }

  private abstract static class ActiveScene extends Scene {
    final Role role;

    ActiveScene(Round round, Role role, String epoch) {
      super(round, epoch + " " + role);
      this.role = role;
    }

    /** The failed epoch has ended, and locks work. */
    @Override
    final void afterExit() {
      int other = self == OWNER ? GUEST : OWNER;
      try (Epoch _ = window.lock(EXCLUSIVE, other)) {
        assertThat(window.fetchAndAdd(other, Long.BYTES, 1)).isZero();
      }
    }
  }

  private static final class Fence extends ActiveScene {
    Fence(Round round, Role role) {
      super(round, role, "fence");
    }

    @Override
    void prepare() {
      window.fence();
      window.putLong(role == Role.TARGET ? VICTIM : OWNER, 0, 1);
    }

    @Override
    void placeVictim() {
      if (role == Role.WAITER) {
        begin(window::fence);
      }
    }

    @Override
    void placeSurvivor() {
      if (!isLate()) {
        begin(window::fence);
      }
    }

    @Override
    void afterFailure() {
      assertNamesVictim(isLate() ? window::fence : this::finish);
      assertNamesVictim(window::fence);
    }

    private boolean isLate() {
      return role != Role.HOLDER && self == OWNER;
    }
  }

  private static final class PostStart extends ActiveScene {
    private final Group victim;
    private final Group owner;

    PostStart(Round round, Role role) {
      super(round, role, "post/start");
      victim = window.group().include(VICTIM);
      owner = window.group().include(OWNER);
    }

    @Override
    void prepare() {
      if (role == Role.HOLDER && self == OWNER) {
        window.post(victim);
      }
    }

    @Override
    void placeVictim() {
      switch (role) {
        case HOLDER -> {
          window.start(owner);
          window.putLong(OWNER, 0, 1);
        }
        case WAITER -> begin(() -> window.start(owner));
        case TARGET -> window.post(owner);
      }
    }

    @Override
    void placeSurvivor() {
      if (self == GUEST) {
        // It waits for a post that never comes.
        begin(() -> window.start(victim));
      } else if (role == Role.HOLDER) {
        begin(window::await);
      } else if (role == Role.TARGET) {
        window.start(victim);
        window.putLong(VICTIM, 0, 1);
      }
    }

    @Override
    void afterFailure() {
      if (self == GUEST || role == Role.HOLDER) {
        assertNamesVictim(this::finish);
      } else if (role == Role.WAITER) {
        window.post(victim);
        assertNamesVictim(window::await);
      } else {
        assertNamesVictim(() -> window.putLong(VICTIM, 0, 2));
        if (round.sharesMemory()) {
          // The first put was complete when it returned.
          window.complete();
        } else {
          assertNamesVictim(window::complete);
        }
      }
    }
  }
}
