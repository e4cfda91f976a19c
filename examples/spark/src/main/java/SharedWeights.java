import dev.oriel.Cluster;
import dev.oriel.Communicator;
import dev.oriel.Op;
import dev.oriel.Window;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.apache.spark.BarrierTaskContext;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import scala.Function1;
import scala.collection.Iterator;
import scala.jdk.javaapi.CollectionConverters;
import scala.reflect.ClassTag;

/**
 * Fits a linear model by gradient descent. The tasks of a barrier stage each hold some samples and
 * a slice of the weights, and take all their steps in that one stage, with no trip to the driver.
 *
 * <p>It trains in two stages. With the argument "fail", a task of the second throws halfway, and
 * Spark runs that stage again.
 */
public final class SharedWeights {
  static final int TASKS = 4;
  static final int SLICE = 8;
  static final int FEATURES = TASKS * SLICE;
  static final int SAMPLES = 2_000;
  static final int STEPS = 20;

  /** Weights are in fixed point, so that a sum is the same in any order. */
  static final double ONE = 1L << 40;

  record Sample(double[] features, double label) implements Serializable {}

  /** What one task has at the end of a stage. */
  record Outcome(long[] weights, long process, int attempt) implements Serializable {}

  public static void main(String[] args) {
    List<Sample> samples = samples();
    try (var spark = new JavaSparkContext(new SparkConf().setAppName("shared weights"))) {
      JavaRDD<Sample> data = spark.parallelize(samples, TASKS);
      long[] expected = new long[FEATURES];
      long[] weights = new long[FEATURES];
      for (int stage = 1; stage <= 2; stage++) {
        List<Outcome> outcomes = train(data, weights, stage == 2 && List.of(args).contains("fail"));
        weights = outcomes.getFirst().weights();
        for (int step = 0; step < STEPS; step++) {
          long[] change = change(expected, samples);
          Arrays.setAll(expected, i -> expected[i] + change[i]);
        }
        if (!outcomes.stream().allMatch(each -> Arrays.equals(each.weights(), expected))) {
          throw new IllegalStateException("the weights differ from a run on one thread");
        }
        System.out.printf(
            "ok: stage %d matches a run on one thread, with %d ranks in %d executors, at attempt %d%n",
            stage,
            outcomes.size(),
            outcomes.stream().map(Outcome::process).distinct().count(),
            outcomes.getFirst().attempt() + 1);
      }
    }
  }

  static List<Outcome> train(JavaRDD<Sample> data, long[] start, boolean fail) {
    var task =
        (Function1<Iterator<Sample>, Iterator<Outcome>> & Serializable)
            partition -> {
              List<Sample> own = new ArrayList<>();
              CollectionConverters.asJava(partition).forEachRemaining(own::add);
              return CollectionConverters.asScala(List.of(task(own, start, fail)).iterator());
            };
    return data.rdd()
        .barrier()
        .mapPartitions(task, false, ClassTag.apply(Outcome.class))
        .toJavaRDD()
        .repartition(1) // Spark retries a barrier stage only if it is not the job's last.
        .collect();
  }

  static Outcome task(List<Sample> samples, long[] start, boolean fail) {
    BarrierTaskContext context = BarrierTaskContext.get();
    try (Cluster cluster =
            Cluster.builder()
                .bootstrap(context.partitionId(), context.numPartitions(), context::allGather)
                .join();
        Window weights = cluster.world().allocateWindow(SLICE * Long.BYTES)) {
      Communicator world = cluster.world();
      weights.fence();
      weights.put(world.rank(), 0, slice(start, world.rank()));
      for (int step = 0; step < STEPS; step++) {
        if (fail && context.stageAttemptNumber() == 0 && world.rank() == 1 && step == STEPS / 2) {
          throw new IllegalStateException("this task fails on purpose");
        }
        long[] change = change(read(weights), samples);
        for (int owner = 0; owner < TASKS; owner++) {
          weights.accumulate(owner, 0, slice(change, owner), Op.SUM);
        }
      }
      return new Outcome(
          read(weights), ProcessHandle.current().pid(), context.stageAttemptNumber());
    }
  }

  /** Returns all the weights, once every task's updates are in. */
  static long[] read(Window weights) {
    long[][] slices = new long[TASKS][SLICE];
    weights.fence();
    for (int owner = 0; owner < TASKS; owner++) {
      weights.get(owner, 0, slices[owner]);
    }
    weights.fence();
    return Arrays.stream(slices).flatMapToLong(Arrays::stream).toArray();
  }

  static long[] slice(long[] all, int owner) {
    return Arrays.copyOfRange(all, owner * SLICE, (owner + 1) * SLICE);
  }

  /** Returns what some samples add to one step down the squared error. */
  static long[] change(long[] weights, List<Sample> samples) {
    long[] change = new long[FEATURES];
    for (Sample sample : samples) {
      double error = sample.label();
      for (int i = 0; i < FEATURES; i++) {
        error -= weights[i] / ONE * sample.features()[i];
      }
      for (int i = 0; i < FEATURES; i++) {
        change[i] += Math.round(ONE * error * sample.features()[i] / SAMPLES);
      }
    }
    return change;
  }

  static List<Sample> samples() {
    var random = new Random(1);
    double[] truth = random.doubles(FEATURES, -1, 1).toArray();
    List<Sample> samples = new ArrayList<>();
    while (samples.size() < SAMPLES) {
      double[] features = random.doubles(FEATURES, -1, 1).toArray();
      double label = 0;
      for (int i = 0; i < FEATURES; i++) {
        label += truth[i] * features[i];
      }
      samples.add(new Sample(features, label));
    }
    return samples;
  }
}
