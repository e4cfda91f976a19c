package dev.oriel.it.conformance;

import dev.oriel.Encryption;
import dev.oriel.Transport;
import dev.oriel.transport.rdma.SimulatedFabric;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.Extension;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;
import org.junit.jupiter.api.extension.TestTemplateInvocationContext;
import org.junit.jupiter.api.extension.TestTemplateInvocationContextProvider;

/** The fabrics that the suite knows, and the choice among them. */
final class Fabrics implements TestTemplateInvocationContextProvider {
  private static final String DEFAULT = "tcp,shm,mixed+late";
  private static final String LATE = "+late";

  private static final Map<String, SimulatedFabric.Model> SIMULATED =
      Map.of(
          "simulated-ib",
          SimulatedFabric.Model.INFINIBAND,
          "simulated-iwarp",
          SimulatedFabric.Model.IWARP);

  private static final Map<String, Encryption> CLIENTS =
      Map.of("client", Encryption.AUTO, "client-tls", Encryption.ALWAYS);

  private static final List<Fabric> KNOWN =
      List.of(
          new Fabric("tcp", builder -> builder.transport(Transport.TCP)),
          new Fabric(
              "tls", builder -> builder.transport(Transport.TCP).encryption(Encryption.ALWAYS)),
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
    boolean ranksOnly =
        context.getRequiredTestMethod().isAnnotationPresent(RanksOnly.class)
            || context.getRequiredTestClass().isAnnotationPresent(RanksOnly.class);
    return Arrays.stream(System.getProperty("oriel.fabrics", DEFAULT).split(","))
        .map(String::strip)
        .filter(name -> !(ranksOnly && CLIENTS.containsKey(name)))
        .map(Fabrics::invocation);
  }

  @Override
  public boolean mayReturnZeroTestTemplateInvocationContexts(ExtensionContext context) {
    return true;
  }

  private static TestTemplateInvocationContext invocation(String name) {
    if (CLIENTS.containsKey(name)) {
      var clients = new ThroughClients(CLIENTS.get(name));
      return new Invocation(new Fabric(name, clients::attach), clients::close);
    }
    SimulatedFabric.Model model = SIMULATED.get(name);
    if (model == null) {
      return new Invocation(named(name), () -> {});
    }
    var adapters = new SimulatedFabric(model);
    return new Invocation(new Fabric(name, adapters::attach), adapters::close);
  }

  static Fabric named(String name) {
    if (name.endsWith(LATE)) {
      return named(name.replace(LATE, "")).with(builder -> builder.lateResults(true));
    }
    return KNOWN.stream()
        .filter(fabric -> fabric.name().equals(name))
        .findFirst()
        .orElseThrow(
            () ->
                new IllegalArgumentException(
                    "oriel.fabrics lists '"
                        + name
                        + "', which is not one of "
                        + KNOWN
                        + ", "
                        + CLIENTS.keySet()
                        + " or "
                        + SIMULATED.keySet()));
  }

  private record Invocation(Fabric fabric, Runnable afterwards)
      implements TestTemplateInvocationContext, ParameterResolver, AfterEachCallback {
    @Override
    public void afterEach(ExtensionContext context) {
      afterwards.run();
    }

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
