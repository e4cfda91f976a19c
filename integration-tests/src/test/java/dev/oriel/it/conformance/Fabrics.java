package dev.oriel.it.conformance;

import dev.oriel.Transport;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.Extension;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;
import org.junit.jupiter.api.extension.TestTemplateInvocationContext;
import org.junit.jupiter.api.extension.TestTemplateInvocationContextProvider;

/** The fabrics that the suite knows, and the choice among them. */
final class Fabrics implements TestTemplateInvocationContextProvider {
  private static final String DEFAULT = "tcp,shm,mixed";

  private static final List<Fabric> KNOWN =
      List.of(
          new Fabric("tcp", builder -> builder.transport(Transport.TCP)),
          new Fabric("shm", builder -> builder.transport(Transport.SHM)),
          new Fabric("rdma", builder -> builder.transport(Transport.RDMA)),
          // Ranks 0 and 1 share memory, as do 3 and 4 with them. Ranks 2 and 5 are reached by TCP.
          new Fabric(
              "mixed",
              builder -> builder.transports(Transport.AUTO, Transport.AUTO, Transport.TCP)));

  @Override
  public boolean supportsTestTemplate(ExtensionContext context) {
    return true;
  }

  @Override
  public Stream<TestTemplateInvocationContext> provideTestTemplateInvocationContexts(
      ExtensionContext context) {
    return Arrays.stream(System.getProperty("oriel.fabrics", DEFAULT).split(","))
        .map(name -> new Invocation(named(name.strip())));
  }

  private static Fabric named(String name) {
    return KNOWN.stream()
        .filter(fabric -> fabric.name().equals(name))
        .findFirst()
        .orElseThrow(
            () ->
                new IllegalArgumentException(
                    "oriel.fabrics lists '" + name + "', which is not one of " + KNOWN));
  }

  private record Invocation(Fabric fabric)
      implements TestTemplateInvocationContext, ParameterResolver {
    @Override
    public String getDisplayName(int index) {
      return fabric.name();
    }

    @Override
    public List<Extension> getAdditionalExtensions() {
      return List.of(this);
    }

    @Override
    public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
      return parameter.getParameter().getType() == Fabric.class;
    }

    @Override
    public Object resolveParameter(ParameterContext parameter, ExtensionContext context) {
      return fabric;
    }
  }
}
