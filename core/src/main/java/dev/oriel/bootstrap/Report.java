package dev.oriel.bootstrap;

import dev.oriel.config.Settings;
import dev.oriel.spi.Link;
import dev.oriel.wire.Handshake;
import dev.oriel.wire.Handshake.Member;
import dev.oriel.wire.ProtocolViolation;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A joining rank's latest report to the {@link Lobby}. The caller holds the engine lock. */
public final class Report {
  private final Settings settings;
  private final Handshaker handshaker;
  private final AddressBook addressBook;
  private final List<Member> members = new ArrayList<>();
  private boolean admitted;
  private boolean queued;
  private @Nullable PendingHandshake attempt;
  private @Nullable String setback;
  private Handshake.@Nullable Refusal refusal;
  private boolean refusalIsProven;
  private @Nullable String absent;

  public Report(Settings settings, Handshaker handshaker, AddressBook addressBook) {
    this.settings = settings;
    this.handshaker = handshaker;
    this.addressBook = addressBook;
  }

  /** Reports over a new link, with a {@link Member} or else a refusal to be one. */
  public void begin(Link link, InetAddress lobby, Handshake own) {
    end();
    admitted = false;
    queued = false;
    setback = null;
    refusal = null;
    PendingHandshake pending =
        handshaker.dial(
            link,
            0,
            Handshake.Purpose.JOIN,
            trusted -> {
              admitted = true;
              trusted.deadline = PendingHandshake.NO_DEADLINE;
              if (own instanceof Member member) {
                // A rank on the lobby's host is wherever each of the others finds the lobby.
                trusted.send(
                    lobby.isLoopbackAddress()
                        ? member
                        : AddressBook.placed(member, AddressBook.localAddress(link)));
                members.clear();
                expectDirectory(trusted, lobby);
              } else {
                trusted.onClosed = () -> setback = "this rank has withdrawn";
                trusted.send(own);
                trusted.closeWhenSent();
              }
            });
    attempt = pending;
    pending.onBroken = reason -> setback = reason;
    pending.onRefusal =
        answer -> {
          refusal = answer;
          refusalIsProven = pending.isOthersMac.test(answer.mac());
        };
  }

  /** Leaves the lobby. */
  public void end() {
    if (attempt != null) {
      attempt.close();
    }
  }

  /** Returns whether the lobby has accepted the report. */
  public boolean isAdmitted() {
    return admitted;
  }

  /** Returns whether the job already runs, so that this rank must wait until it is asked for. */
  public boolean isQueued() {
    return queued;
  }

  /** Returns why the report broke off. */
  public @Nullable String setback() {
    return setback;
  }

  /** Returns why the lobby will not have this rank. */
  public @Nullable String refusal() {
    return refusal == null ? null : refusal.reason();
  }

  /** Returns whether the refusal came from a process that knows the job's secret. */
  public boolean isRefusalProven() {
    return refusalIsProven;
  }

  /** Returns whether a process that answers has this rank's place. */
  public boolean isTaken() {
    return refusal != null && refusal.kind() == Handshake.Kind.TAKEN;
  }

  /** Returns the missing ranks in words, as far as rank 0 has told this one. */
  public @Nullable String absent() {
    return absent;
  }

  private void expectDirectory(PendingHandshake pending, InetAddress lobby) {
    pending.expect(
        Handshake.class,
        message -> {
          switch (message) {
            case Handshake.Absent(String ranks) -> absent = ranks;
            case Handshake.Queued _ -> queued = true;
            case Handshake.Directory(List<Member> more) -> {
              if (members.size() + more.size() > settings.size()) {
                throw new ProtocolViolation("it listed more than " + settings.size() + " ranks");
              }
              more.forEach(member -> members.add(AddressBook.placed(member, lobby)));
            }
            default -> throw new ProtocolViolation(ProtocolViolation.FOREIGN);
          }
          if (members.size() == settings.size()) {
            addressBook.found(members);
            members.clear();
            pending.close();
          } else {
            expectDirectory(pending, lobby);
          }
        });
  }
}
