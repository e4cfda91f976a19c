package dev.oriel.cli;

import dev.oriel.cli.launch.Launcher;
import picocli.CommandLine.Command;

@Command(
    name = "classpath",
    description = "Prints Oriel's class path, for javac and for other launchers.")
final class ClasspathCommand implements Runnable {
  @Override
  public void run() {
    System.out.println(Launcher.orielClassPath());
  }
}
