package dev.oriel.cli.launch;

import dev.oriel.Transport;
import java.util.Arrays;
import java.util.Iterator;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Option;
import picocli.CommandLine.TypeConversionException;

/** The {@code --transport} option, as a picocli mixin. */
public final class TransportOption {
  @Option(
      names = "--transport",
      paramLabel = "T",
      converter = Names.class,
      completionCandidates = Names.class,
      description = "One of ${COMPLETION-CANDIDATES}. Default: ORIEL_TRANSPORT, or else auto.")
  @Nullable Transport transport;

  /** Returns the transport, or null if the option was not given. */
  public @Nullable Transport value() {
    return transport;
  }

  /** Returns a transport's name as users write it. */
  public static String nameOf(Transport transport) {
    return transport.name().toLowerCase(Locale.ROOT);
  }

  static final class Names implements Iterable<String>, ITypeConverter<Transport> {
    @Override
    public Iterator<String> iterator() {
      return Arrays.stream(Transport.values()).map(TransportOption::nameOf).iterator();
    }

    @Override
    public Transport convert(String name) {
      for (Transport transport : Transport.values()) {
        if (transport.name().equalsIgnoreCase(name)) {
          return transport;
        }
      }
      throw new TypeConversionException("'" + name + "' is not one of " + String.join(", ", this));
    }
  }
}
