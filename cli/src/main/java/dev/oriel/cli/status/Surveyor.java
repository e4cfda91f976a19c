package dev.oriel.cli.status;

import dev.oriel.bootstrap.Observer;
import dev.oriel.cli.launch.LaunchException;
import dev.oriel.cli.status.Survey.Answer;
import dev.oriel.config.Interfaces;
import dev.oriel.wire.Snapshot;
import dev.oriel.wire.Snapshot.Phase;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.SocketTimeoutException;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Gatherers;
import java.util.stream.IntStream;

/** Learns the ranks' addresses, and asks all ranks at once. */
final class Surveyor {
  /** Keeps a large job within the usual limit of 1,024 descriptors. */
  private static final int MAX_CONNECTIONS = 512;

  private final Observer observer;
  private final Duration limit;
  private List<InetSocketAddress> addresses = List.of();

  Surveyor(Observer observer, Duration limit) {
    this.observer = observer;
    this.limit = limit;
  }

  /** As {@link #next}, but throws if there is no job to show. */
  Survey first() {
    Survey survey = next();
    if (survey.findsNobody() || (addresses.isEmpty() && survey.snapshots().isEmpty())) {
      Answer answer = survey.answers().getFirst();
      String advice = answer.timedOut() ? "; --rendezvous also takes another rank's address" : "";
      throw failure(
          "at " + Plain.address(answer.address()) + ", " + Plain.text(answer.problem()) + advice);
    }
    return survey;
  }

  Survey next() {
    if (addresses.isEmpty()) {
      try {
        addresses = observer.rendezvous().locateRanks();
        if (addresses.isEmpty()) {
          Answer guide = ask(observer.rendezvous().locate(), Observer.ANY_RANK);
          addresses = addressesIn(guide);
          if (addresses.isEmpty()) {
            return new Survey(List.of(guide));
          }
        }
      } catch (UnknownHostException e) {
        throw failure("its host is unknown: " + e.getMessage());
      } catch (IOException e) {
        throw failure(String.valueOf(e.getMessage()));
      }
    }
    Survey survey = askAll(List.of());
    return isComplete(survey) || !learnAddresses(survey) ? survey : askAll(survey.answers());
  }

  /** Asks every rank but those that were just asked at the same address. */
  private Survey askAll(List<Answer> earlier) {
    List<InetSocketAddress> all = addresses;
    Function<Integer, Answer> answer =
        rank ->
            rank < earlier.size() && earlier.get(rank).address().equals(all.get(rank))
                ? earlier.get(rank)
                : ask(all.get(rank), rank);
    return new Survey(
        IntStream.range(0, all.size())
            .boxed()
            .gather(Gatherers.mapConcurrent(MAX_CONNECTIONS, answer))
            .toList());
  }

  private static boolean isComplete(Survey survey) {
    int size = survey.answers().size();
    return survey.snapshots().stream().filter(each -> each.size() == size).count() == size;
  }

  /** Looks for ranks that have been replaced or added, and returns whether there are any. */
  private boolean learnAddresses(Survey survey) {
    InetSocketAddress guide =
        survey.answers().stream()
            .filter(each -> each.snapshot() != null && each.snapshot().phase() != Phase.JOINING)
            .map(Answer::address)
            .findFirst()
            .orElse(null);
    List<InetSocketAddress> today;
    try {
      if (guide == null && !survey.findsNobody()) {
        return false;
      }
      today =
          addressesIn(
              ask(guide != null ? guide : observer.rendezvous().locate(), Observer.ANY_RANK));
    } catch (IOException _) {
      // The job has ended, and the survey shows that.
      return false;
    }
    boolean changed = !today.isEmpty() && !today.equals(addresses);
    addresses = changed ? today : addresses;
    return changed;
  }

  private static List<InetSocketAddress> addressesIn(Answer guide) {
    Snapshot snapshot = guide.snapshot();
    if (snapshot == null || snapshot.endpoints().isEmpty()) {
      return List.of();
    }
    // That one is known to work from here, also through a forwarded port.
    var reached =
        new ArrayList<>(Interfaces.seenFrom(guide.address().getAddress(), snapshot.endpoints()));
    reached.set(snapshot.rank(), guide.address());
    return reached;
  }

  private Answer ask(InetSocketAddress address, int rank) {
    try {
      Snapshot snapshot = observer.ask(address, rank, limit);
      return new Answer(snapshot.rank(), address, snapshot, "", false);
    } catch (SocketTimeoutException _) {
      String problem = "no answer came within " + limit.toMillis() / 1000.0 + " s";
      return new Answer(Math.max(rank, 0), address, null, problem, true);
    } catch (IOException e) {
      String cause = Objects.requireNonNullElse(e.getMessage(), e.toString());
      String problem =
          e instanceof Observer.RefusedException ? cause : "no rank is listening: " + cause;
      return new Answer(Math.max(rank, 0), address, null, problem, false);
    }
  }

  private LaunchException failure(String cause) {
    return new LaunchException("cannot reach the job of " + observer.rendezvous() + ": " + cause);
  }
}
