/** Keeps the JIT's work small. Depends on nothing else in Oriel. */
package dev.oriel.jit;
