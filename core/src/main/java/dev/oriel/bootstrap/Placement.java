package dev.oriel.bootstrap;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.config.InterfaceChoice;
import dev.oriel.config.Settings;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;

/**
 * Where a rank listens, and which address it gives the others.
 *
 * @param announced is the wildcard if {@link AddressBook} is to fill it in from the route to rank 0
 */
public record Placement(InetAddress bound, InetAddress announced) {
  /** Decides, given rank 0's address as this rank sees it. Port 0 there stands for any. */
  public static Placement of(Settings settings, InetSocketAddress rankZero) {
    Placement placement = decide(settings, rankZero);
    if (!placement.bound.isLoopbackAddress() && settings.secret().isLocal()) {
      String cause =
          rankZero.getAddress().isLoopbackAddress()
              ? "the interface " + settings.networkInterface()
              : "the rendezvous " + settings.rendezvous();
      throw Settings.invalid(
          cause
              + " is not on loopback, so the job needs a secret: set ORIEL_SECRET or ORIEL_SECRET_FILE");
    }
    return placement;
  }

  private static Placement decide(Settings settings, InetSocketAddress rankZero) {
    InetAddress meeting = rankZero.getAddress();
    InetAddress everywhere = new InetSocketAddress(0).getAddress();
    InterfaceChoice choice = settings.networkInterface();
    if (choice == null) {
      boolean confined =
          meeting.isLoopbackAddress()
              && (settings.secret().isLocal() || !settings.rendezvous().mayLeaveHost());
      return confined ? new Placement(meeting, meeting) : new Placement(everywhere, everywhere);
    }
    try {
      InetAddress chosen = choice.pick(meeting);
      // The others were told where to find rank 0, which may be on another network.
      boolean awaitedElsewhere =
          settings.rank() == 0 && rankZero.getPort() != 0 && !chosen.equals(meeting);
      return new Placement(awaitedElsewhere ? everywhere : chosen, chosen);
    } catch (IOException e) {
      throw new RmaException(ErrorClass.OTHER, "cannot list the network interfaces: " + e, e);
    }
  }
}
