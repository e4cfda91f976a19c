package dev.oriel.it.conformance;

import static dev.oriel.it.conformance.Fixtures.refused;
import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.ErrorClass;
import dev.oriel.Request;
import dev.oriel.RmaException;
import java.util.ArrayList;
import java.util.Collections;
import org.junit.jupiter.api.Tag;

/** {@link Request#allOf}. */
class CombinedRequestsTest {
  @OnEveryFabric
  @Tag("C9")
  void itIsCompleteOnlyOnceAllItsPartsAre(Fabric fabric) {
    fabric
        .tracing(Collections.synchronizedList(new ArrayList<>()))
        .run(
            1,
            world -> {
              long[] first = {0};
              long[] second = {0};
              Request part = world.ireceive(0, 1, first);
              Request all = Request.allOf(part, Request.allOf(world.ireceive(0, 2, second)));
              world.send(0, 1, new long[] {11});
              assertThat(all.test()).isFalse();
              assertThat(all.future()).isNotDone().isSameAs(all.future());
              refused(ErrorClass.REQUEST, all::cancel);
              assertThat(part.isActive()).isTrue();

              world.send(0, 2, new long[] {22});
              all.future().join();
              assertThat(Request.awaitAny(all)).hasValue(0);
              assertThat(new long[] {first[0], second[0]}).containsExactly(11, 22);
              assertThat(part.isActive() || all.isActive()).isFalse();
              assertThat(part.status()).isPresent();
              refused(ErrorClass.REQUEST, Request::allOf);
            });
  }

  @OnEveryFabric
  @Tag("C9")
  void itFailsIfAPartDoesAndStillCompletesTheOthers(Fabric fabric) {
    fabric.run(
        1,
        world -> {
          long[] whole = {0};
          Request all =
              Request.allOf(world.ireceive(0, 1, new byte[1]), world.ireceive(0, 2, whole));
          var failure = all.future().handle((_, cause) -> cause);
          world.send(0, 1, new long[] {11});
          world.send(0, 2, new long[] {22});
          assertThat(failure.join()).isInstanceOf(RmaException.class);
          refused(ErrorClass.TRUNCATE, all::await);
          assertThat(whole).containsExactly(22);
        });
  }
}
