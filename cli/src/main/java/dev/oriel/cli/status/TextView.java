package dev.oriel.cli.status;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import dev.oriel.cli.status.WaitGraph.Step;
import dev.oriel.cli.status.WaitGraph.Wait;
import dev.oriel.wire.Snapshot;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.stream.Stream;

/** A view as tables. Names go last, where wide or right-to-left letters shift no column. */
final class TextView {
  private static final String NONE = "-";
  private static final int MAX_WAITERS = 8;
  private static final int MAX_CLIENTS = 3;

  private final View view;
  private final StringBuilder out = new StringBuilder();

  private TextView(View view) {
    this.view = view;
  }

  static String of(View view) {
    return new TextView(view).write();
  }

  private String write() {
    out.append(view.job().isEmpty() ? "Job" : "Job " + Plain.quoted(view.job()));
    out.append(" of ").append(view.size()).append(view.size() == 1 ? " rank\n" : " ranks\n");
    table(
        List.of("RANK", "STATE", "PID", "ADDRESS", "LINKS", "OPS/S", "BYTES/S"),
        view.ranks().stream().map(TextView::row));
    for (View.Rank rank : view.ranks()) {
      if (rank.snapshot() == null) {
        out.append("rank " + rank.rank() + ": " + Plain.text(rank.problem()) + "\n");
      }
    }
    clients();
    if (view.windows().isEmpty()) {
      out.append("\nNo windows.\n");
      return out.toString();
    }
    table(
        List.of("WINDOW", "RANKS", "BYTES", "NAME"),
        view.windows().values().stream().map(TextView::row));
    if (view.locks().isEmpty()) {
      out.append("\nNo locks are held.\n");
    } else {
      table(
          List.of("WINDOW", "LOCK ON", "HELD BY", "WAITING, IN ORDER", "NAME"),
          view.locks().stream().map(this::row));
    }
    view.cycles().forEach(this::cycle);
    return out.toString();
  }

  private void clients() {
    List<Snapshot> serving =
        view.ranks().stream()
            .map(View.Rank::snapshot)
            .filter(Objects::nonNull)
            .filter(each -> !each.service().address().isEmpty())
            .toList();
    if (!serving.isEmpty()) {
      table(
          List.of("RANK", "LISTENS AT", "CLIENTS", "HANDLES", "FROM"),
          serving.stream().map(TextView::serviceRow));
    }
  }

  private static List<String> serviceRow(Snapshot rank) {
    List<Snapshot.Client> clients = rank.service().clients();
    var from = new StringJoiner(", ");
    for (Snapshot.Client client : clients.stream().limit(MAX_CLIENTS).toList()) {
      from.add(
          "client "
              + client.number()
              + " at "
              + Plain.text(client.address())
              + (client.encrypted() ? " tls" : ""));
    }
    if (clients.size() > MAX_CLIENTS) {
      from.add("and " + (clients.size() - MAX_CLIENTS) + " more");
    }
    return List.of(
        Integer.toString(rank.rank()),
        Plain.text(rank.service().address()),
        Integer.toString(clients.size()),
        Integer.toString(clients.stream().mapToInt(Snapshot.Client::handles).sum()),
        from.toString());
  }

  private static List<String> row(View.Rank rank) {
    Snapshot snapshot = rank.snapshot();
    View.Rates rates = rank.rates();
    return List.of(
        Integer.toString(rank.rank()),
        rank.state(),
        snapshot == null ? "" : Long.toString(snapshot.pid()),
        Plain.address(rank.address()),
        snapshot == null ? "" : links(snapshot),
        rates == null ? "" : amount(rates.operations()),
        rates == null ? "" : amount(rates.bytes()));
  }

  private static List<String> row(View.Window window) {
    return List.of(
        window.id().toString(),
        Integer.toString(window.members()),
        amount((double) window.bytes()),
        window.names().stream().map(Plain::quoted).collect(joining(", ")));
  }

  private List<String> row(View.Lock lock) {
    var waiters = new StringJoiner(", ");
    for (Snapshot.Lock waiter : lock.waiters().stream().limit(MAX_WAITERS).toList()) {
      waiters.add(
          String.format(
              Locale.ROOT,
              "%s %s %.1f s",
              View.asker(waiter),
              View.mode(waiter),
              lock.waitedSeconds(waiter)));
    }
    if (lock.waiters().size() > MAX_WAITERS) {
      waiters.add("and " + (lock.waiters().size() - MAX_WAITERS) + " more");
    }
    return List.of(
        lock.window().toString(),
        "rank " + lock.owner(),
        holders(lock.holders()),
        waiters.toString(),
        name(lock.window(), lock.owner()));
  }

  private void cycle(List<Step> cycle) {
    out.append(
        view.deadlock()
            ? "\ndeadlock:\n"
            : "\ncycle of waits, though a rank in it still issues operations:\n");
    for (Step step : cycle) {
      Wait wait = step.waiter();
      String window = (wait.window() + " " + name(wait.window(), wait.owner())).strip();
      out.append("  rank " + wait.rank() + " waits for the lock on rank " + wait.owner());
      out.append(" of window " + window + (step.held() ? ", held by" : ", queued behind"));
      out.append(" rank " + step.blocker() + "\n");
    }
  }

  private String name(WindowId window, int owner) {
    String name = view.nameOf(window, owner);
    return name.isEmpty() ? "" : Plain.quoted(name);
  }

  private static String links(Snapshot snapshot) {
    return snapshot.links().stream()
        .collect(groupingBy(View::transport, TreeMap::new, counting()))
        .entrySet()
        .stream()
        .map(each -> each.getValue() + " " + Plain.text(each.getKey()))
        .collect(joining(", "));
  }

  private static String holders(List<Snapshot.Lock> holders) {
    var all = new StringJoiner(", ");
    List<Snapshot.Lock> ranks = holders.stream().filter(holder -> !holder.byHandle()).toList();
    if (!ranks.isEmpty()) {
      all.add(ranges(ranks));
    }
    List<String> handles =
        holders.stream().filter(Snapshot.Lock::byHandle).map(View::asker).distinct().toList();
    handles.stream().limit(MAX_CLIENTS).forEach(all::add);
    if (handles.size() > MAX_CLIENTS) {
      all.add("and " + (handles.size() - MAX_CLIENTS) + " more");
    }
    return holders.isEmpty() ? "" : all + " " + View.mode(holders.getFirst());
  }

  /** Writes runs of ranks as ranges, because under lockAll every rank holds every lock. */
  private static String ranges(List<Snapshot.Lock> holders) {
    var runs = new StringJoiner(",", holders.size() == 1 ? "rank " : "ranks ", "");
    for (int first = 0, next = 1; first < holders.size(); next++) {
      int last = holders.get(next - 1).rank();
      if (next == holders.size() || holders.get(next).rank() != last + 1) {
        runs.add((next - first > 1 ? holders.get(first).rank() + "-" : "") + last);
        first = next;
      }
    }
    return runs.toString();
  }

  private static String amount(double value) {
    int power = 0;
    for (; value >= 999.5 && power < 6; power++) {
      value /= 1000;
    }
    return power == 0
        ? Long.toString(Math.round(value))
        : String.format(Locale.ROOT, "%.1f%c", value, "kMGTPE".charAt(power - 1));
  }

  private void table(List<String> head, Stream<List<String>> body) {
    var rows = new ArrayList<>(List.of(head));
    body.forEach(row -> rows.add(row.stream().map(cell -> cell.isEmpty() ? NONE : cell).toList()));
    int[] widths = new int[head.size() - 1];
    for (List<String> row : rows) {
      for (int column = 0; column < widths.length; column++) {
        widths[column] = Math.max(widths[column], row.get(column).length());
      }
    }
    out.append('\n');
    for (List<String> row : rows) {
      for (int column = 0; column < widths.length; column++) {
        out.append(row.get(column)).repeat(' ', widths[column] - row.get(column).length() + 2);
      }
      out.append(row.getLast()).append('\n');
    }
  }
}
