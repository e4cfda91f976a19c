package dev.oriel.job;

import static java.util.Objects.requireNonNull;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.Transport;
import dev.oriel.bootstrap.AddressBook;
import dev.oriel.bootstrap.Handshaker;
import dev.oriel.bootstrap.Lobby;
import dev.oriel.config.Claims;
import dev.oriel.config.Gathered;
import dev.oriel.config.Settings;
import dev.oriel.progress.Engine;
import dev.oriel.wire.Handshake.Member;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Rank 0's part in starting a job: it keeps the lobby until all have come. */
public record LobbyKeeper(
    Settings settings,
    Engine engine,
    JoinTimer timer,
    Lobby lobby,
    Handshaker handshaker,
    AddressBook addressBook,
    Reporter reporter) {

  /** Keeps the lobby, and returns false if a running job has taken that over. */
  boolean host(Member own, @Nullable String excuse) {
    boolean moved = false;
    try {
      settings.rendezvous().publish(requireNonNull(own.endpoints().get(Transport.TCP.name())));
      if (settings.rendezvous() instanceof Gathered) {
        // That was a wait for the other ranks, which the host limits.
        timer.restart();
      }
      moved = !gather(own, excuse);
      if (addressBook.isComplete()) {
        settings.rendezvous().publishRanks(addressBook.tcpEndpoints());
      }
      return !moved;
    } catch (IOException e) {
      throw new RmaException(
          ErrorClass.OTHER,
          "cannot write " + settings.rendezvous() + ": " + e + settings.rendezvous().advice(),
          e);
    } finally {
      if (!moved) {
        settings.rendezvous().withdraw();
      }
    }
  }

  private boolean gather(Member own, @Nullable String excuse) {
    if (excuse != null) {
      engine.locked(
          () -> {
            lobby.giveUp("rank 0 cannot join: " + excuse);
            timer.awaitFor(() -> lobby.hasToldAll() && handshaker.isEmpty(), timer.nanosLeft());
          });
      Claims.leave(settings);
      throw new RmaException(ErrorClass.PROC_FAILED, excuse);
    }
    engine.locked(() -> lobby.open(own));
    long unharmedAt = timer.now();
    String ended = null;
    while (true) {
      String absent;
      engine.lock();
      try {
        if (timer.awaitFor(reporter::isIn, Math.min(timer.nanosLeft(), JoinTimer.RECHECK_NANOS))) {
          return true;
        }
        absent = lobby.callAbsent();
        long now = timer.now();
        unharmedAt = lobby.loss() == null ? now : unharmedAt;
        String reason = now - unharmedAt > JoinTimer.NOTICE_NANOS ? lobby.loss() : ended;
        if (reason == null && timer.nanosLeft() <= 0) {
          reason =
              absent + " did not join within " + timer.limit() + settings.rendezvous().advice();
        }
        if (reason != null) {
          lobby.giveUp(reason);
          timer.awaitFor(handshaker::isEmpty, JoinTimer.GRACE_NANOS);
          throw new RmaException(ErrorClass.PROC_FAILED, reason);
        }
      } finally {
        engine.unlock();
      }
      if (settings.rendezvous().hasMoved()
          && settings.rendezvous().mayHaveJob()
          && reporter.findsJob()) {
        engine.locked(() -> lobby.startNoJob(true));
        return false;
      }
      timer.notice(absent);
      ended = timer.ended();
    }
  }
}
