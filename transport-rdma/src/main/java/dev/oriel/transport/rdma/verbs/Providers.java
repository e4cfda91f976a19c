package dev.oriel.transport.rdma.verbs;

import com.ibm.disni.verbs.RdmaProvider;
import java.io.IOException;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Chooses DiSNI's provider, of which a JVM has one. */
public final class Providers {
  private static final Set<String> ARCHITECTURES = Set.of("amd64", "aarch64", "ppc64le", "riscv64");

  private Providers() {}

  /**
   * Makes sure that DiSNI has a provider. One that the program has already used stays.
   *
   * @param setting the value of {@code ORIEL_RDMA_PROVIDER}
   */
  public static Extensions install(@Nullable String setting) throws IOException {
    String name = setting == null ? "" : setting.strip().toLowerCase(Locale.ROOT);
    RdmaProvider provider =
        switch (name) {
          case "", "oriel" -> own();
          case "libdisni" -> libdisni();
          default ->
              throw new IOException(
                  "ORIEL_RDMA_PROVIDER is '" + setting + "', but must be oriel or libdisni");
        };
    return provider instanceof Extensions extensions ? extensions : new PlainExtensions();
  }

  @SuppressWarnings("LockOnNonEnclosingClassLiteral")
  private static RdmaProvider own() throws IOException {
    if (!ARCHITECTURES.contains(System.getProperty("os.arch"))) {
      throw new IOException("Oriel's provider does not run on " + System.getProperty("os.arch"));
    }
    // DiSNI has no hook for this. Its own accessor locks the class.
    synchronized (RdmaProvider.class) {
      try {
        var field = RdmaProvider.class.getDeclaredField("provider");
        field.setAccessible(true);
        if (field.get(null) == null) {
          field.set(null, new ForeignProvider());
        }
      } catch (ReflectiveOperationException | RuntimeException | LinkageError e) {
        Throwable cause = e.getCause() != null ? e.getCause() : e;
        throw new IOException("Oriel's provider cannot be installed: " + cause, e);
      }
      return RdmaProvider.provider();
    }
  }

  private static RdmaProvider libdisni() throws IOException {
    try {
      return RdmaProvider.provider();
    } catch (LinkageError e) {
      throw new IOException(
          "DiSNI's JNI provider needs libdisni on java.library.path, and slf4j-api, which `oriel classpath` lists while ORIEL_RDMA_PROVIDER is set: "
              + e,
          e);
    }
  }
}
