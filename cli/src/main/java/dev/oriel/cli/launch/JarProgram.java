package dev.oriel.cli.launch;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.jar.Attributes;
import java.util.jar.JarFile;
import java.util.jar.Manifest;

/**
 * What {@code java -jar} would take from a jar's manifest. The JVM follows its {@code Class-Path}
 * by itself.
 */
record JarProgram(String mainClass, List<String> jvmOptions) {
  static JarProgram read(Path jar) {
    Attributes manifest = manifest(jar);
    String mainClass = manifest.getValue(Attributes.Name.MAIN_CLASS);
    if (mainClass == null || mainClass.isBlank()) {
      throw new LaunchException(
          jar + " names no Main-Class in its manifest: give -cp " + jar + " and a main class");
    } else if (manifest.getValue("Launcher-Agent-Class") != null) {
      throw new LaunchException(
          jar + " has a Launcher-Agent-Class, which only 'java -jar' can start");
    }
    List<String> options = new ArrayList<>();
    for (String name : List.of("Add-Exports", "Add-Opens")) {
      String packages = manifest.getValue(name);
      for (String each : packages == null ? new String[0] : packages.split("\\s+", -1)) {
        if (each.contains("/")) {
          options.add("--" + name.toLowerCase(Locale.ROOT) + "=" + each + "=ALL-UNNAMED");
        }
      }
    }
    return new JarProgram(mainClass.strip(), options);
  }

  private static Attributes manifest(Path jar) {
    if (!Files.exists(jar)) {
      throw new LaunchException(jar + ": no such file");
    } else if (jar.toString().contains(File.pathSeparator)) {
      throw new LaunchException(
          jar + ": a name with '" + File.pathSeparator + "' cannot be on a class path");
    }
    try (JarFile file = new JarFile(jar.toFile())) {
      Manifest manifest = file.getManifest();
      return manifest == null ? new Attributes() : manifest.getMainAttributes();
    } catch (IOException e) {
      throw new LaunchException("cannot read " + jar + " as a jar", e);
    }
  }
}
