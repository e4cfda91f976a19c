package dev.oriel.it.conformance;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** Keeps conformance tests from running {@linkplain ThroughClients through clients}. */
@Target({ElementType.METHOD, ElementType.TYPE})
@Retention(RetentionPolicy.RUNTIME)
public @interface RanksOnly {
  /** What they need that a client does not have. */
  String value();
}
