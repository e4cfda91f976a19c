package dev.oriel.config;

import dev.oriel.config.Interfaces.Local;
import dev.oriel.config.Interfaces.Subnet;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The setting {@code ORIEL_INTERFACE}: an interface's name, a subnet, or one address. */
public record InterfaceChoice(String text, @Nullable Subnet subnet) {
  static @Nullable InterfaceChoice parse(@Nullable String text) {
    if (text == null) {
      return null;
    }
    String[] parts = text.split("/", 2);
    InetAddress base;
    try {
      base = InetAddress.ofLiteral(parts[0].strip());
    } catch (IllegalArgumentException _) {
      if (parts.length == 1) {
        return new InterfaceChoice(text, null);
      }
      throw Settings.invalid(
          "ORIEL_INTERFACE is '%s', but must be a name such as ib0, or a subnet such as 10.1.0.0/16"
              .formatted(text));
    }
    int all = base.getAddress().length * Byte.SIZE;
    int bits =
        parts.length == 1
            ? all
            : Settings.number("the prefix length in ORIEL_INTERFACE", parts[1].strip(), 0, all);
    return new InterfaceChoice(text, new Subnet(base, bits));
  }

  /** Returns a matching address of this host: {@code preferred}, if that is one. */
  public InetAddress pick(InetAddress preferred) throws IOException {
    List<Local> all = Interfaces.all();
    List<InetAddress> matches = all.stream().filter(this::matches).map(Local::address).toList();
    if (matches.isEmpty()) {
      throw Settings.invalid(
          "ORIEL_INTERFACE is '%s', which matches none of this host's: %s".formatted(text, all));
    }
    return matches.contains(preferred) ? preferred : matches.getFirst();
  }

  /** Returns whether this names one of this host's addresses. */
  public boolean matches(InetAddress own) {
    try {
      return subnet != null
          ? subnet.contains(own)
          : Interfaces.all().stream()
              .anyMatch(local -> local.address().equals(own) && matches(local));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private boolean matches(Local local) {
    return subnet == null ? local.name().equalsIgnoreCase(text) : subnet.contains(local.address());
  }

  @Override
  public String toString() {
    return text;
  }
}
