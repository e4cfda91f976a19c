package dev.oriel.cli.demo;

import java.io.Console;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;

/** A bar that redraws itself in place, and leaves a clean line when it is closed. */
final class ProgressBar implements AutoCloseable {
  private static final int WIDTH = 40;

  private final PrintStream terminal;
  private final boolean visible;
  private String shown = "";

  ProgressBar(PrintStream terminal, boolean visible) {
    this.terminal = terminal;
    this.visible = visible;
  }

  /** Java's console is about standard input and output, so it serves only where /proc is absent. */
  @SuppressWarnings("SystemConsoleNull") // JDK 25 returns null when there is no terminal.
  static boolean errorIsTerminal() {
    try {
      String device = Files.readSymbolicLink(Path.of("/proc/self/fd/2")).toString();
      return device.matches("/dev/(pts/.*|tty.*|console)");
    } catch (IOException _) {
      Console console = System.console();
      return console != null && console.isTerminal();
    }
  }

  void show(double fraction) {
    if (visible) {
      int filled = (int) (fraction * WIDTH);
      shown =
          "["
              + "#".repeat(filled)
              + ".".repeat(WIDTH - filled)
              + "] "
              + (int) (fraction * 100)
              + "%";
      terminal.print("\r" + shown);
      terminal.flush();
    }
  }

  @Override
  public void close() {
    if (!shown.isEmpty()) {
      terminal.print("\r" + " ".repeat(shown.length()) + "\r");
      terminal.flush();
    }
  }
}
