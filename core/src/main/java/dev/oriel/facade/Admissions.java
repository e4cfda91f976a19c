package dev.oriel.facade;

import dev.oriel.wire.Handshake.Seat;
import dev.oriel.wire.Team;
import java.util.List;

/** What a communicator needs of the job in order to take new ranks in. */
public interface Admissions {
  /** Begins the one admission that a rank can have at a time, and returns its deadline. */
  long begin();

  void end();

  /**
   * At one rank: waits for a newcomer in place of each of some members, and for some more. Returns
   * them in that order, under ids that no process has had.
   */
  List<Seat> seek(Team team, List<Integer> vacated, int added, long deadline);

  /** Under the engine lock: makes members of the newcomers that a peer has found for a team. */
  void admit(Team team, List<Seat> seats, int finder);

  /** Learns that all of a team know its newcomers. */
  void settle(Team team);

  /** At the rank that has sought: brings the rendezvous up to date. */
  void publish(boolean admitted);
}
