package dev.oriel.it.failure;

import dev.oriel.it.process.Command;
import dev.oriel.it.process.Running;

/**
 * Two network namespaces with a cable between them: one for rank 0, and one for all other ranks.
 * Both belong to a user namespace, so they need no privilege and end with their processes.
 */
public final class TwoHosts implements AutoCloseable {
  public static final String RENDEZVOUS = "10.0.0.1:7000";

  private final Running near = hold(Command.of("unshare", "--map-root-user"));
  private final Running far = hold(inside(near, Command.of("unshare")));

  public TwoHosts() {
    shell(near, "ip link add name near type veth peer name far netns " + far.handle().pid());
    shell(near, "ip address add 10.0.0.1/24 dev near; ip link set near up; ip link set lo up");
    shell(far, "ip address add 10.0.0.2/24 dev far; ip link set far up; ip link set lo up");
  }

  /** Returns the command, to be run on a rank's host. */
  public Command on(int rank, Command command) {
    return inside(rank == 0 ? near : far, command);
  }

  void cut() {
    shell(near, "ip link set near down");
  }

  void mend() {
    shell(near, "ip link set near up");
  }

  private static Running hold(Command unshare) {
    Running holder = unshare.option("--net", "sh", "-c", "echo made; exec sleep 600").start();
    holder.awaitOut("made", 1);
    return holder;
  }

  private static Command inside(Running holder, Command command) {
    String pid = Long.toString(holder.handle().pid());
    return command.under("nsenter", "--target", pid, "--user", "--net", "--preserve-credentials");
  }

  private static void shell(Running holder, String script) {
    inside(holder, Command.of("sh", "-ec", "PATH=$PATH:/usr/sbin:/sbin; " + script))
        .run()
        .assertSuccess();
  }

  @Override
  public void close() {
    far.close();
    near.close();
  }
}
