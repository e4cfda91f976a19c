/**
 * One-sided access to the memory of other JVMs, with the semantics of MPI windows. Start at {@link
 * dev.oriel.Cluster}.
 *
 * <p>Every call is thread-safe and works on a virtual thread. A call that fails throws {@link
 * dev.oriel.RmaException}; one that is refused for its arguments or its epoch changes nothing. Ids
 * such as L3 name the rules in the manual.
 *
 * <p>The API is this package, {@code dev.oriel.spi} and {@code mpi}. Every other package is
 * internal and may change in any release, although the class path shows its public classes.
 *
 * <p>A later release may add constants to any enum, and methods to any interface but those that
 * programs are meant to implement: {@link dev.oriel.Epoch} and the ones marked {@code
 * FunctionalInterface}.
 */
@NullMarked
package dev.oriel;

import org.jspecify.annotations.NullMarked;
