import com.hazelcast.client.HazelcastClient;
import com.hazelcast.client.config.ClientConfig;
import com.hazelcast.config.Config;
import com.hazelcast.core.Hazelcast;
import com.hazelcast.map.IMap;
import dev.oriel.*;
import dev.oriel.global.*;
import redis.clients.jedis.Jedis;

/**
 * "serve STORE" holds a map until its input ends, and "time STORE SECONDS" is its one client, which
 * prints the microseconds for each key. compare.py starts both.
 */
static final int KEYS = 64 << 10;

static final int BATCH = 1024;
static final String SECRET = "for one benchmark";
static final String HOST = "127.0.0.1";
static final int ORIEL_PORT = 7001;
static final int HAZELCAST_PORT = 7002;
static final int REDIS_PORT = 7003;

/** The same keys and values in the form that each store's batches take, made ahead of time. */
record Batch(
    List<String> keys,
    Set<String> set,
    String[] array,
    Map<String, String> entries,
    String[] pairs) {}

record Store(
    UnaryOperator<String> get,
    BiConsumer<String, String> put,
    Function<Batch, Collection<String>> getAll,
    Consumer<Batch> putAll) {}

void main(String[] args) throws IOException {
  switch (args[0] + " " + args[1]) {
    case "serve oriel" -> serveOriel();
    case "serve hazelcast" -> serveHazelcast();
    case "time oriel" -> time(oriel(), Double.parseDouble(args[2]));
    case "time hazelcast" -> time(hazelcast(), Double.parseDouble(args[2]));
    case "time redis" -> time(redis(), Double.parseDouble(args[2]));
    default -> throw new IllegalArgumentException(List.of(args).toString());
  }
  System.exit(0);
}

void serveOriel() throws IOException {
  try (Cluster cluster =
          Cluster.builder().clientAddress(HOST + ":" + ORIEL_PORT).clientSecret(SECRET).join();
      var map = GlobalMap.create(cluster.world(), Codec.STRING, Codec.STRING, KEYS)) {
    map.publish("map");
    serve();
  }
}

void serveHazelcast() throws IOException {
  var config = new Config().setProperty("hazelcast.phone.home.enabled", "false");
  config.setProperty("hazelcast.socket.bind.any", "false");
  config.getMapConfig("map").setBackupCount(0);
  var network = config.getNetworkConfig().setPort(HAZELCAST_PORT).setPortAutoIncrement(false);
  network.getInterfaces().setEnabled(true).addInterface(HOST);
  network.getJoin().getAutoDetectionConfig().setEnabled(false);
  network.getJoin().getMulticastConfig().setEnabled(false);
  Hazelcast.newHazelcastInstance(config);
  serve();
}

void serve() throws IOException {
  IO.println("Ready to accept connections");
  System.in.readAllBytes();
}

Store oriel() {
  var client = Client.connect(HOST + ":" + ORIEL_PORT, SECRET);
  var map = GlobalMap.open(client, "map", Codec.STRING, Codec.STRING);
  return new Store(map::get, map::put, b -> map.getAll(b.keys), b -> map.putAll(b.entries));
}

Store hazelcast() {
  var config = new ClientConfig();
  config.getNetworkConfig().addAddress(HOST + ":" + HAZELCAST_PORT);
  config.getNetworkConfig().getAutoDetectionConfig().setEnabled(false);
  IMap<String, String> map = HazelcastClient.newHazelcastClient(config).getMap("map");
  return new Store(map::get, map::set, b -> map.getAll(b.set).values(), b -> map.setAll(b.entries));
}

Store redis() {
  var jedis = new Jedis(HOST, REDIS_PORT);
  return new Store(jedis::get, jedis::set, b -> jedis.mget(b.array), b -> jedis.mset(b.pairs));
}

void time(Store store, double seconds) {
  var order = new ArrayList<>(IntStream.range(0, KEYS).boxed().toList());
  Collections.shuffle(order, new Random(1));
  String[] keys = order.stream().map(i -> "key:" + (10_000_000 + i)).toArray(String[]::new);
  String[] values = order.stream().map(i -> "value:" + (1_000_000_000 + i)).toArray(String[]::new);
  var batches = new ArrayList<Batch>();
  for (int from = 0; from < KEYS; from += BATCH) {
    var entries = new LinkedHashMap<String, String>();
    IntStream.range(from, from + BATCH).forEach(i -> entries.put(keys[i], values[i]));
    var pairs = entries.entrySet().stream().flatMap(e -> Stream.of(e.getKey(), e.getValue()));
    String[] some = Arrays.copyOfRange(keys, from, from + BATCH);
    batches.add(
        new Batch(List.of(some), entries.keySet(), some, entries, pairs.toArray(String[]::new)));
  }
  batches.forEach(store.putAll);
  time("put_all", seconds, BATCH, i -> store.putAll.accept(batches.get(i % batches.size())));
  time(
      "get_all",
      seconds,
      BATCH,
      i -> {
        Collection<String> found = store.getAll.apply(batches.get(i % batches.size()));
        check(found.size() == BATCH && found.iterator().next() != null);
      });
  time("put", seconds, 1, i -> store.put.accept(keys[i % KEYS], values[i % KEYS]));
  time("get", seconds, 1, i -> check(store.get.apply(keys[i % KEYS]).equals(values[i % KEYS])));
  for (Batch batch : batches) {
    check(Set.copyOf(store.getAll.apply(batch)).equals(Set.copyOf(batch.entries.values())));
  }
}

/** Prints the median of five slices, which follow five more that warm it up. */
void time(String scenario, double seconds, int keysPerStep, IntConsumer step) {
  double[] micros = new double[10];
  for (int slice = 0, steps = 0; slice < micros.length; slice++) {
    int first = steps;
    long start = System.nanoTime();
    long nanos;
    do {
      step.accept(steps++);
    } while ((nanos = System.nanoTime() - start) < seconds * 1e9 / micros.length);
    micros[slice] = nanos / 1e3 / (steps - first) / keysPerStep;
  }
  Arrays.sort(micros, 5, 10);
  IO.println(scenario + "," + micros[7]);
}

void check(boolean right) {
  if (!right) {
    throw new AssertionError("the store gave a wrong value");
  }
}
