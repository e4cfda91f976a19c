package dev.oriel.it.conformance;

import static dev.oriel.it.conformance.Fixtures.createLongs;
import static dev.oriel.it.conformance.Fixtures.locked;
import static dev.oriel.it.conformance.Fixtures.longs;
import static dev.oriel.it.conformance.Fixtures.refused;
import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.AttributeKey;
import dev.oriel.ErrorClass;
import dev.oriel.Info;
import dev.oriel.MemoryModel;
import dev.oriel.Window;
import dev.oriel.WindowFlavor;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;

/** Values stored on a window, and their callbacks. */
@RanksOnly("attributes")
class AttributesTest {
  private final List<String> deleted = new ArrayList<>();
  private boolean failing;

  private AttributeKey<String> recording() {
    return AttributeKey.create(
        "recorded",
        (_, _, value) -> {
          if (failing && value.equals("stubborn")) {
            throw new IOException("not now");
          }
          deleted.add(value);
        });
  }

  @OnEveryFabric
  @Tag("K1")
  @Tag("K2")
  void oneKeyHoldsAValueForEachWindowAndRank(Fabric fabric) {
    AttributeKey<Integer> key = AttributeKey.create("shared");
    fabric.run(
        2,
        world -> {
          Window first = world.allocateWindow(0);
          Window second = world.allocateWindow(0);
          first.setAttribute(key, world.rank());
          world.barrier();
          assertThat(first.attribute(key)).contains(world.rank());
          assertThat(second.hasAttribute(key)).isFalse();
          second.setAttribute(key, null);
          assertThat(second.hasAttribute(key)).isTrue();
          assertThat(second.attribute(key)).isEmpty();
        });
  }

  @OnEveryFabric
  @Tag("K3")
  @Tag("K5")
  void theCallbackRunsOnceForEachStoredValue(Fabric fabric) {
    fabric.run(
        1,
        world -> {
          Window window = world.allocateWindow(0);
          AttributeKey<String> key =
              AttributeKey.create(
                  "k",
                  (owner, self, value) -> {
                    assertThat(owner).isSameAs(window);
                    assertThat(owner.attribute(self)).contains(value);
                    deleted.add(value);
                  });
          window.deleteAttribute(key);
          window.setAttribute(key, "replaced");
          window.setAttribute(key, "deleted");
          window.deleteAttribute(key);
          window.deleteAttribute(key);
          window.setAttribute(key, "freed");
          window.free();
          window.close();
          assertThat(deleted).containsExactly("replaced", "deleted", "freed");
        });
  }

  @OnEveryFabric
  @Tag("K4")
  @Tag("S2")
  void aFailingCallbackKeepsTheOldValue(Fabric fabric) {
    fabric.run(
        1,
        world -> {
          Window window = world.allocateWindow(0);
          AttributeKey<String> key = recording();
          window.setAttribute(key, "stubborn");
          failing = true;
          assertThat(refused(ErrorClass.OTHER, () -> window.deleteAttribute(key)))
              .hasCauseInstanceOf(IOException.class);
          assertThat(refused(ErrorClass.OTHER, () -> window.setAttribute(key, "new")))
              .hasCauseInstanceOf(IOException.class);
          assertThat(window.attribute(key)).contains("stubborn");
          failing = false;
        });
  }

  @OnEveryFabric
  @Tag("K6")
  @Tag("V13")
  void valuesOutliveTheirKeyAndStillGetTheirCallback(Fabric fabric) {
    fabric.run(
        1,
        world -> {
          Window window = world.allocateWindow(0);
          AttributeKey<String> key = recording();
          window.setAttribute(key, "kept");
          key.free();
          key.free();
          refused(ErrorClass.KEYVAL, () -> window.setAttribute(key, "new"));
          assertThat(deleted).isEmpty();
          window.free();
          assertThat(deleted).containsExactly("kept");
        });
  }

  @OnEveryFabric
  @Tag("K7")
  @Tag("W8")
  void freeRunsCallbacksNewestFirstAndStopsAtAFailure(Fabric fabric) {
    fabric.run(
        1,
        world -> {
          Window window = world.allocateWindow(8);
          for (String value : List.of("old", "stubborn", "new")) {
            window.setAttribute(recording(), value);
          }
          failing = true;
          window.lockAll();
          refused(ErrorClass.RMA_SYNC, () -> window.free());
          assertThat(deleted).isEmpty();
          window.unlockAll();
          refused(ErrorClass.OTHER, () -> window.free());
          assertThat(deleted).containsExactly("new");
          locked(window, 0, () -> window.putLong(0, 0, 1));
          failing = false;
          window.free();
          assertThat(deleted).containsExactly("new", "stubborn", "old");
        });
  }

  @OnEveryFabric
  @Tag("K8")
  void aCallbackMayCallTheLibrary(Fabric fabric) {
    fabric.run(
        1,
        world -> {
          Window window = world.allocateWindow(8);
          AttributeKey<String> other = recording();
          window.setAttribute(other, "other");
          window.setAttribute(
              AttributeKey.create(
                  "busy",
                  (owner, self, _) -> {
                    Task.start(() -> owner.deleteAttribute(other)).join();
                    locked(owner, 0, () -> owner.putLong(0, 0, 1));
                    self.free();
                    deleted.add("busy");
                  }),
              1);
          window.free();
          assertThat(deleted).containsExactly("other", "busy");
        });
  }

  @OnEveryFabric
  @Tag("K9")
  @Tag("U2")
  void predefinedKeysDescribeTheCallersPart(Fabric fabric) {
    fabric.run(
        2,
        world -> {
          int unit = 1 + world.rank();
          Window allocated = world.allocateWindow(8L * unit, unit, Info.EMPTY);
          assertThat(allocated.attribute(AttributeKey.BASE)).contains(allocated.memory());
          assertThat(allocated.attribute(AttributeKey.SIZE)).contains(8L * unit);
          assertThat(allocated.attribute(AttributeKey.DISPLACEMENT_UNIT)).contains(unit);
          assertThat(allocated.attribute(AttributeKey.FLAVOR)).contains(WindowFlavor.ALLOCATE);
          assertThat(allocated.attribute(AttributeKey.MODEL)).contains(MemoryModel.UNIFIED);
          assertThat(createLongs(world, 1).attribute(AttributeKey.FLAVOR))
              .contains(WindowFlavor.CREATE);
          Window dynamic = world.createDynamicWindow();
          dynamic.attach(longs(1));
          assertThat(dynamic.attribute(AttributeKey.BASE)).contains(MemorySegment.NULL);
          assertThat(dynamic.attribute(AttributeKey.SIZE)).contains(0L);
          assertThat(dynamic.attribute(AttributeKey.DISPLACEMENT_UNIT)).contains(1);
          assertThat(dynamic.attribute(AttributeKey.FLAVOR)).contains(WindowFlavor.DYNAMIC);
        });
  }

  @OnEveryFabric
  @Tag("K9")
  @Tag("V13")
  @Tag("S2")
  void aBadKeyIsKeyvalExceptInDelete(Fabric fabric) {
    fabric.run(
        1,
        world -> {
          Window window = world.allocateWindow(8);
          AttributeKey<String> dead = recording();
          dead.free();
          refused(ErrorClass.KEYVAL, () -> window.attribute(null));
          refused(ErrorClass.KEYVAL, () -> window.attribute(dead));
          refused(ErrorClass.KEYVAL, () -> window.setAttribute(null, "x"));
          refused(ErrorClass.KEYVAL, () -> window.setAttribute(AttributeKey.SIZE, 1L));
          refused(ErrorClass.KEYVAL, () -> AttributeKey.SIZE.free());
          assertThat(refused(ErrorClass.OTHER, () -> window.deleteAttribute(null)))
              .hasMessageContaining("null");
          assertThat(refused(ErrorClass.OTHER, () -> window.deleteAttribute(dead)))
              .hasMessageContaining("freed");
          assertThat(refused(ErrorClass.OTHER, () -> window.deleteAttribute(AttributeKey.SIZE)))
              .hasMessageContaining("predefined");
          assertThat(window.attribute(AttributeKey.SIZE)).contains(8L);
          window.free();
          refused(ErrorClass.WIN, () -> window.deleteAttribute(null));
        });
  }
}
