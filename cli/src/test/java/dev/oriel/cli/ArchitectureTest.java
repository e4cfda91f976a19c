package dev.oriel.cli;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;

import com.tngtech.archunit.core.importer.ClassFileImporter;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
  @Test
  void theCommandNamesNoTypeOfProtobufOrNetty() {
    var classes = Main.class.getProtectionDomain().getCodeSource().getLocation();
    noClasses()
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("com.google.protobuf..", "dev.oriel.proto..", "io.netty..")
        .check(new ClassFileImporter().importUrl(classes));
  }
}
