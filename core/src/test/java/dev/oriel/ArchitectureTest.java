package dev.oriel;

import static com.tngtech.archunit.base.DescribedPredicate.alwaysTrue;
import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.belongToAnyOf;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.fields;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import dev.oriel.support.Platform;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The stack of core's packages, as docs/architecture.md draws it. */
class ArchitectureTest {
  private static final JavaClasses CORE =
      new ClassFileImporter()
          .importUrl(Cluster.class.getProtectionDomain().getCodeSource().getLocation());

  private static final String BASE = " wire transaction memory layout spi";
  private static final String PROTOCOL = " epoch origin target collective message membership";
  private static final String CALLS = " progress support" + BASE;

  /** Each row is a package, and those that it may use beside the API and {@code jit}. */
  static List<String> stack() {
    return List.of(
        "runtime facade access service client job check rma sync window comm request bootstrap config shm"
            + CALLS
            + PROTOCOL,
        "facade access service job check rma sync window comm request" + CALLS + PROTOCOL,
        "job bootstrap config membership message" + CALLS,
        "access rma sync window request" + CALLS,
        "service window comm bootstrap config" + CALLS + PROTOCOL,
        "client window bootstrap config" + CALLS + PROTOCOL,
        "rma check window request epoch origin membership" + CALLS,
        "check progress support memory layout",
        "sync window comm" + CALLS + PROTOCOL,
        "window comm plan bootstrap config shm" + CALLS + PROTOCOL,
        "comm plan request" + CALLS + PROTOCOL,
        "plan collective message support" + BASE,
        "request" + CALLS + PROTOCOL,
        "progress bootstrap config support" + BASE + PROTOCOL,
        "bootstrap config shm tls support" + BASE,
        "config",
        "epoch origin support" + BASE,
        "origin" + BASE,
        "target" + BASE,
        "collective message" + BASE,
        "message" + BASE,
        "membership" + BASE,
        "support memory layout spi",
        "wire proto layout spi",
        "transaction memory",
        "shm memory spi",
        "tls spi",
        "memory layout",
        "spi",
        "layout",
        "jit");
  }

  @ParameterizedTest
  @MethodSource("stack")
  void aPackageUsesOnlyWhatItsRowAllows(String row) {
    String[] names = row.split(" ", -1);
    var allowed = new ArrayList<>(List.of("java..", "javax..", "jdk.jfr", "org.jspecify.."));
    allowed.add("dev.oriel.jit");
    Stream.of(names).forEach(name -> allowed.add("dev.oriel." + name));
    if (!List.of("layout", "jit").contains(names[0])) {
      allowed.add("dev.oriel");
    }
    if (row.contains("proto")) {
      allowed.add("com.google.protobuf");
    }
    classes()
        .that()
        .resideInAPackage("dev.oriel." + names[0])
        .should()
        .onlyDependOnClassesThat(resideInAnyPackage(allowed.toArray(String[]::new)))
        .check(CORE);
  }

  @Test
  void everyPackageHasARow() {
    assertThat(CORE.getPackage("dev.oriel").getSubpackages())
        .map(each -> each.getRelativeName())
        .filteredOn(name -> !name.equals("proto"))
        .containsExactlyInAnyOrderElementsOf(
            stack().stream().map(row -> row.split(" ", -1)[0]).toList());
  }

  @Test
  void thePackagesFormNoCycleButThroughTheEntryPoints() {
    slices()
        .matching("dev.(**)")
        .should()
        .beFreeOfCycles()
        .ignoreDependency(belongToAnyOf(Cluster.class, Client.class, Request.class), alwaysTrue())
        .check(CORE);
  }

  @Test
  void theApiReachesInsideOnlyFromItsStaticEntryPoints() {
    classes()
        .that(
            resideInAPackage("dev.oriel")
                .and(
                    not(belongToAnyOf(Cluster.class, Client.class, Datatype.class, Request.class))))
        .should()
        .onlyDependOnClassesThat(resideInAnyPackage("java..", "org.jspecify..", "dev.oriel"))
        .check(CORE);
  }

  @Test
  void protobufStaysInTheCodecsAndNettyOutOfTheCore() {
    noClasses()
        .that()
        .haveNameNotMatching("dev.oriel.wire.\\w+Codec.*")
        .should()
        .dependOnClassesThat(
            resideInAnyPackage("com.google.protobuf..", "dev.oriel.proto..", "io.netty.."))
        .check(CORE);
  }

  @Test
  void protocolLogicOwnsNoThreadSocketOrClock() {
    noClasses()
        .that()
        .resideInAnyPackage(
            Stream.of(PROTOCOL.strip().split(" ", -1))
                .map(name -> "dev.oriel." + name)
                .toArray(String[]::new))
        .should()
        .dependOnClassesThat(
            resideInAnyPackage(
                    "java.net..", "java.nio.channels..", "java.time..", "java.util.concurrent..")
                .or(belongToAnyOf(Thread.class, System.class)))
        .check(CORE);
  }

  @Test
  void onlyTheWaiterAndTheLockFreeClassesSpinYieldOrPark() {
    Set<String> pauses = Set.of("onSpinWait", "yield", "sleep", "giveWay", "park", "parkNanos");
    // The last two pause threads of their own, and never a call.
    Set<String> allowed =
        Set.of(
            "Waiter",
            "Platform",
            "EngineLock",
            "LockWord",
            "AccumulateLocks",
            "Pieces",
            "CopyThread",
            "WindowMemory");
    assertThat(CORE)
        .filteredOn(type -> !allowed.contains(outermostName(type)))
        .flatMap(JavaClass::getCodeUnitAccessesFromSelf)
        .filteredOn(
            access ->
                pauses.contains(access.getName())
                    && Stream.of(Thread.class, Platform.class, LockSupport.class)
                        .anyMatch(access.getTargetOwner()::isAssignableTo))
        .isEmpty();
  }

  private static String outermostName(JavaClass type) {
    return type.getEnclosingClass()
        .map(ArchitectureTest::outermostName)
        .orElse(type.getSimpleName());
  }

  @Test
  void noStateIsStatic() {
    fields().that().areStatic().should().beFinal().check(CORE);
  }
}
