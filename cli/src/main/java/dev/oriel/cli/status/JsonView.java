package dev.oriel.cli.status;

import static java.util.stream.Collectors.joining;

import dev.oriel.cli.status.WaitGraph.Step;
import dev.oriel.wire.Snapshot;
import java.util.Collection;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A view as one line of JSON. A library for this would be on the class path of every rank, ahead of
 * the program's own version of it.
 */
final class JsonView {
  private JsonView() {}

  static String of(View view) {
    return new Fields()
        .add("job", view.job())
        .add("size", view.size())
        .addAll("ranks", view.ranks(), JsonView::rank)
        .addAll("windows", view.windows().values(), JsonView::window)
        .addAll("locks", view.locks(), lock -> lock(view, lock))
        .add("deadlock", view.deadlock())
        .addAll("cycles", view.cycles(), cycle -> array(cycle, step -> step(view, step)))
        .toString();
  }

  private static Fields rank(View.Rank rank) {
    Snapshot snapshot = rank.snapshot();
    View.Rates rates = rank.rates();
    Snapshot.Service service = snapshot == null ? Snapshot.Service.NONE : snapshot.service();
    return new Fields()
        .add("rank", rank.rank())
        .add("state", rank.state())
        .add("problem", snapshot == null ? rank.problem() : null)
        .add("address", Plain.address(rank.address()))
        .add("pid", snapshot == null ? null : snapshot.pid())
        .add("operations", snapshot == null ? null : snapshot.operations())
        .add("bytes", snapshot == null ? null : snapshot.bytes())
        .add("operationsPerSecond", rates == null ? null : rates.operations())
        .add("bytesPerSecond", rates == null ? null : rates.bytes())
        .add("clientAddress", service.address().isEmpty() ? null : service.address())
        .addAll("clients", service.clients(), JsonView::client)
        .addAll(
            "links",
            snapshot == null ? List.<Snapshot.Link>of() : snapshot.links(),
            link -> new Fields().add("rank", link.rank()).add("transport", View.transport(link)));
  }

  private static Fields window(View.Window window) {
    return new Fields()
        .add("id", window.id().toString())
        .add("name", window.nameAt(window.id().firstRank()))
        .add("size", window.members())
        .addAll(
            "parts",
            window.parts().entrySet(),
            part ->
                new Fields()
                    .add("rank", part.getKey())
                    .add("name", part.getValue().name())
                    .add("bytes", part.getValue().bytes()));
  }

  private static Fields lock(View view, View.Lock lock) {
    return part(view, lock.window(), lock.owner())
        .addAll("holders", lock.holders(), JsonView::request)
        .addAll(
            "waiters",
            lock.waiters(),
            waiter -> request(waiter).add("waitedSeconds", lock.waitedSeconds(waiter)));
  }

  private static Fields step(View view, Step step) {
    return part(view, step.waiter().window(), step.waiter().owner())
        .add("waiter", step.waiter().rank())
        .add("blocker", step.blocker())
        .add("held", step.held());
  }

  private static Fields part(View view, WindowId window, int owner) {
    return new Fields()
        .add("window", window.toString())
        .add("name", view.nameOf(window, owner))
        .add("target", owner);
  }

  private static Fields client(Snapshot.Client client) {
    return new Fields()
        .add("client", client.number())
        .add("address", client.address())
        .add("encrypted", client.encrypted())
        .add("handles", client.handles());
  }

  private static Fields request(Snapshot.Lock request) {
    Fields fields =
        request.client() == 0
            ? new Fields().add("rank", request.rank())
            : new Fields().add("rank", null).add("client", request.client());
    return (request.byHandle() ? fields.add("handle", true) : fields)
        .add("mode", View.mode(request));
  }

  private static <T> String array(Collection<T> items, Function<T, Object> toJson) {
    return items.stream().map(toJson).map(Object::toString).collect(joining(",", "[", "]"));
  }

  private static final class Fields {
    private final StringJoiner text = new StringJoiner(",", "{", "}");

    /** Adds a string, a finite number, a boolean or null. */
    Fields add(String name, @Nullable Object value) {
      text.add(Plain.json(name) + ":" + (value instanceof String s ? Plain.json(s) : value));
      return this;
    }

    <T> Fields addAll(String name, Collection<T> items, Function<T, Object> toJson) {
      text.add(Plain.json(name) + ":" + array(items, toJson));
      return this;
    }

    @Override
    public String toString() {
      return text.toString();
    }
  }
}
