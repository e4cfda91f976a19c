package dev.oriel.support;

import jdk.jfr.FlightRecorder;

/** Guards every use of an event class. Loading one starts much of JFR, or fails without it. */
public final class Recordings {
  private static final boolean PRESENT = ModuleLayer.boot().findModule("jdk.jfr").isPresent();

  private Recordings() {}

  /** Returns whether somebody has started the flight recorder in this JVM. */
  public static boolean mayRun() {
    return PRESENT && FlightRecorder.isInitialized();
  }
}
