package dev.oriel.config;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The ranks meet through one call of the host's all-gather. Each gives "oriel RANK/SIZE", to which
 * rank 0 adds the secret, its port and its addresses.
 */
public final class Gathered implements Rendezvous {
  /** In place of the secret, if the user has given the job one. */
  private static final String KNOWN = "-";

  private final int rank;
  private final int size;
  private final Function<String, String[]> allGather;
  private final String freshSecret = Secret.nonce() + Secret.nonce();
  private @Nullable Secret carried;
  private List<InetAddress> addresses = List.of();
  private int port;

  public Gathered(int rank, int size, Function<String, String[]> allGather) {
    this.rank = rank;
    this.size = size;
    this.allGather = allGather;
  }

  /** Returns the rank's settings. Any but rank 0, which must listen first, gathers here. */
  public Settings settings(Map<String, String> variables) {
    var own = new HashMap<>(variables);
    own.put("ORIEL_RANK", Integer.toString(rank));
    own.put("ORIEL_SIZE", Integer.toString(size));
    Settings settings = Settings.of(own, this);
    if (rank != 0) {
      read(gather(""));
    }
    return settings;
  }

  @Override
  public Secret supplySecret(Map<String, String> variables) {
    carried = new Secret(freshSecret);
    return carried;
  }

  @Override
  public void publish(InetSocketAddress address) throws IOException {
    var text = new StringBuilder(carried == null ? KNOWN : freshSecret);
    text.append(' ').append(address.getPort());
    for (InetAddress each : Interfaces.standingFor(address.getAddress())) {
      text.append(' ').append(each.getHostAddress());
    }
    read(gather(text.toString()));
  }

  /** Returns what rank 0 has added. No error quotes a string, since one holds the secret. */
  private String gather(String addition) {
    String[] all;
    try {
      all = allGather.apply(head(rank) + addition);
    } catch (RuntimeException e) {
      throw new RmaException(ErrorClass.OTHER, "bootstrap's allGather threw " + e, e);
    }
    if (all == null || all.length != size) {
      throw Settings.invalid(
          "bootstrap's allGather returned %s, but the job has %d ranks"
              .formatted(all == null ? "null" : all.length + " strings", size));
    }
    for (int each = 0; each < size; each++) {
      if (all[each] == null || !all[each].startsWith(head(each))) {
        throw Settings.invalid(
            "string %d from bootstrap's allGather is not that of rank %d of %d"
                .formatted(each, each, size));
      }
    }
    return all[0].substring(head(0).length());
  }

  private String head(int ofRank) {
    return "oriel " + ofRank + "/" + size + " ";
  }

  private void read(String fromRankZero) {
    String[] words = fromRankZero.split(" ", -1);
    if (words.length < 3 || !words[1].matches("\\d{1,5}")) {
      throw Settings.invalid("bootstrap's allGather has changed the string of rank 0");
    } else if (carried != null) {
      carried.replace(words[0].equals(KNOWN) ? freshSecret : words[0]);
    }
    port = Integer.parseInt(words[1]);
    addresses = Arrays.stream(words).skip(2).map(InetAddress::ofLiteral).toList();
  }

  @Override
  public InetSocketAddress locate() throws IOException {
    if (addresses.isEmpty()) {
      throw new IOException("rank 0 has not started");
    }
    var candidates = new ArrayList<>(addresses);
    if (addresses.size() > 1 && Interfaces.isThisHost(addresses)) {
      candidates.addFirst(InetAddress.getLoopbackAddress());
    }
    return Interfaces.reachable(candidates, port);
  }

  @Override
  public boolean mayHaveJob() {
    return false;
  }

  @Override
  public boolean mayLeaveHost() {
    return size > 1;
  }

  @Override
  public String toString() {
    return "the address from bootstrap's allGather";
  }
}
