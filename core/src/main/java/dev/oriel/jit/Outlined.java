package dev.oriel.jit;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Has the JIT compile a method once, and not again inside each of its callers. On a class or a
 * package, it stands for every method there of more than 100 bytes.
 *
 * <p>With no core to spare, a rank is slow for as long as the JIT works. Left alone, that compiles
 * a message's path once for each layer, and all of it again whenever a branch is first taken.
 *
 * <p>HotSpot inlines no method of more than 325 bytes. So the build runs {@code
 * scripts/Outline.java}, which lengthens these with code that is never reached. Without that step
 * they work just the same.
 */
@Retention(RetentionPolicy.CLASS)
@Target({ElementType.METHOD, ElementType.TYPE, ElementType.PACKAGE})
public @interface Outlined {}
