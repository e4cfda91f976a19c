package dev.oriel.it.global;

import dev.oriel.Client;
import dev.oriel.Cluster;
import dev.oriel.Window;

/** A job that takes clients on ports of the system's choice. */
final class Service {
  private static final String SECRET = "for clients";

  private volatile String address;

  Cluster.Builder builder() {
    return configure(Cluster.builder());
  }

  Cluster.Builder configure(Cluster.Builder builder) {
    return builder
        .clientSecret(SECRET)
        .clientAddress("127.0.0.1:0")
        .interceptor(
            call -> {
              Object result = call.proceed();
              if (call.name().startsWith("publish") && call.receiver() instanceof Window window) {
                address = window.clientAddress().orElseThrow();
              }
              return result;
            });
  }

  Client connect() {
    return Client.connect(address, SECRET);
  }
}
