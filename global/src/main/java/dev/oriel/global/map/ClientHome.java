package dev.oriel.global.map;

import dev.oriel.Client;
import dev.oriel.ErrorClass;
import dev.oriel.Info;
import dev.oriel.RemoteWindow;
import dev.oriel.RmaException;
import dev.oriel.global.support.Publication;

/** A map at a client, which opens it again when it has grown. */
public final class ClientHome extends MapHome {
  private static final String KIND = "map";

  /** How long the ranks get to publish the new window, once the old one has gone. */
  private static final long GAP_NANOS = 5_000_000_000L;

  private final Client client;
  private final String name;

  /** Whether the name has once stayed unknown for so long. Later calls then ask only once. */
  private boolean withdrawn;

  private ClientHome(MapTable table, Client client, String name) {
    super(table);
    this.client = client;
    this.name = name;
  }

  static Info describe(MapTable table, String keyCodec, String valueCodec) {
    return Publication.describe(
        KIND,
        table.capacity(),
        table.layout().cellLongs(),
        table.layout().seed(),
        keyCodec,
        valueCodec);
  }

  /** Takes the names of the codecs. */
  public static ClientHome open(Client client, String name, String keys, String values) {
    return Publication.open(
        client,
        name,
        KIND,
        (window, facts) -> {
          Publication.checkCodec(keys, facts[3], "keys");
          Publication.checkCodec(values, facts[4], "values");
          return new ClientHome(tableOf(window, facts), client, name);
        });
  }

  private static MapTable tableOf(RemoteWindow window, String[] facts) {
    long capacity = Long.parseLong(facts[0]);
    var empty =
        new MapLayout(window.partCount(), 0, Integer.parseInt(facts[1]), Long.parseLong(facts[2]));
    return new MapTable(window, empty.withCapacity(capacity), capacity);
  }

  @Override
  MapTable successorOf(MapTable gone, RmaException cause) {
    for (var pause = new Pause(); ; pause.sleep()) {
      MapTable found;
      try {
        found = Publication.open(client, name, KIND, ClientHome::tableOf);
      } catch (RmaException e) {
        withdrawn |= pause.hasLasted(GAP_NANOS);
        if (e.errorClass() == ErrorClass.NAME && !withdrawn) {
          continue;
        }
        cause.addSuppressed(e);
        break;
      }
      boolean sameMap = found.layout().seed() == gone.layout().seed();
      if (sameMap && found.capacity() > gone.capacity()) {
        withdrawn = false;
        return found;
      }
      found.window().close();
      if (!sameMap) {
        break;
      }
      // The ranks are still copying, which takes as long as the map is large.
      pause.extend();
    }
    throw cause;
  }
}
