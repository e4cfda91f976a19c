package dev.oriel;

import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.belongToAnyOf;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.fields;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The directions in which core's packages may depend on each other. */
class ArchitectureTest {
  private static final JavaClasses CORE =
      new ClassFileImporter()
          .importUrl(Cluster.class.getProtectionDomain().getCodeSource().getLocation());

  @ParameterizedTest
  @CsvSource({
    "spi, spi",
    "memory, layout",
    "shm, memory",
    "wire, proto layout",
    "origin, wire memory layout",
    "target, wire memory layout",
    "collective, wire memory layout",
    "membership, wire",
    "bootstrap, wire",
  })
  void aPackageUsesOnlyTheApiTheSpiAndThoseListed(String name, String others) {
    var allowed =
        new ArrayList<>(
            List.of("java..", "javax..", "org.jspecify..", "dev.oriel", "dev.oriel.spi"));
    for (String other : (name + " " + others).split(" ", -1)) {
      allowed.add("dev.oriel." + other);
    }
    if (others.contains("proto")) {
      allowed.add("com.google.protobuf");
    }
    classes()
        .that()
        .resideInAPackage("dev.oriel." + name)
        .should()
        .onlyDependOnClassesThat(resideInAnyPackage(allowed.toArray(String[]::new)))
        .check(CORE);
  }

  @Test
  void layoutsDependOnNothing() {
    classes()
        .that()
        .resideInAPackage("dev.oriel.layout")
        .should()
        .onlyDependOnClassesThat(resideInAnyPackage("java..", "org.jspecify..", "dev.oriel.layout"))
        .check(CORE);
  }

  @Test
  void theApiReachesInsideOnlyFromItsThreeStaticEntryPoints() {
    classes()
        .that(
            resideInAPackage("dev.oriel")
                .and(not(belongToAnyOf(Cluster.class, Datatype.class, Request.class))))
        .should()
        .onlyDependOnClassesThat(resideInAnyPackage("java..", "org.jspecify..", "dev.oriel"))
        .check(CORE);
  }

  @Test
  void protocolLogicOwnsNoThreadSocketOrClock() {
    noClasses()
        .that()
        .resideInAnyPackage("..origin", "..target", "..collective", "..membership")
        .should()
        .dependOnClassesThat(
            resideInAnyPackage(
                    "java.net..", "java.nio.channels..", "java.time..", "java.util.concurrent..")
                .or(belongToAnyOf(Thread.class, System.class)))
        .check(CORE);
  }

  @Test
  void noStateIsStatic() {
    fields().that().areStatic().should().beFinal().check(CORE);
  }
}
