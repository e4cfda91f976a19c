package dev.oriel.it.conformance;

import dev.oriel.Atomics;
import dev.oriel.Client;
import dev.oriel.Cluster;
import dev.oriel.Communicator;
import dev.oriel.Encryption;
import dev.oriel.Interceptor;
import dev.oriel.Locks;
import dev.oriel.RemoteWindow;
import dev.oriel.Transactions;
import dev.oriel.Transfers;
import dev.oriel.Window;
import dev.oriel.WindowAccess;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Publishes every window of a test, and has each rank make its passive-target calls through a
 * client of its own. The ranks still own the memory, and keep their fences and posts.
 */
final class ThroughClients implements Interceptor, AutoCloseable {
  private static final String SECRET = "for clients";

  private final Encryption encryption;
  private final AtomicLong names = new AtomicLong();
  private final Map<String, Client> byRanksAddress = new ConcurrentHashMap<>();

  ThroughClients(Encryption encryption) {
    this.encryption = encryption;
  }

  Cluster.Builder attach(Cluster.Builder builder) {
    return builder.clientSecret(SECRET).clientAddress("127.0.0.1:0").interceptor(this);
  }

  @Override
  public Object intercept(Call call) {
    Object result = call.proceed();
    if (result instanceof Window window
        && call.receiver() instanceof Communicator ranks
        && call.name().endsWith("Window")) {
      String name = "window " + ranks.allGather(names.incrementAndGet())[0];
      window.publish(name);
      Client client =
          byRanksAddress.computeIfAbsent(
              window.clientAddress().orElseThrow(),
              Client.builder().secret(SECRET).encryption(encryption)::connect);
      return Proxy.newProxyInstance(
          Window.class.getClassLoader(),
          new Class<?>[] {Window.class},
          new Switch(window, client.open(name)));
    }
    return result;
  }

  @Override
  public void close() {
    byRanksAddress.values().forEach(Client::close);
  }

  /** Gives an operation to whichever of the two has last opened an epoch. */
  private static final class Switch implements InvocationHandler {
    private final Window window;
    private final RemoteWindow handle;
    private volatile WindowAccess current;

    Switch(Window window, RemoteWindow handle) {
      this.window = window;
      this.handle = handle;
      current = handle;
    }

    @Override
    public Object invoke(Object proxy, Method method, Object[] arguments) throws Throwable {
      Class<?> kind = method.getDeclaringClass();
      try {
        switch (method.getName()) {
          case "lock", "lockLazily", "tryLock", "lockForRecovery", "lockAll" -> current = handle;
          case "fence", "start" -> current = window;
          case "setTimeLimit" -> method.invoke(handle, arguments);
          case "close" -> {
            try (window) {
              handle.close();
            }
            return null;
          }
          case "free" -> {
            window.free();
            handle.close();
            return null;
          }
          default -> {}
        }
        boolean operates = kind == Transfers.class || kind == Atomics.class;
        boolean passive = kind == Locks.class || kind == Transactions.class;
        return method.invoke(operates ? current : passive ? handle : window, arguments);
      } catch (InvocationTargetException e) {
        throw e.getCause();
      }
    }
  }
}
