/**
 * One-sided access to the memory of other JVMs, with the semantics of MPI windows. Start at {@link
 * dev.oriel.Cluster}.
 *
 * <p>Every call is thread-safe and works on a virtual thread. A call that fails throws {@link
 * dev.oriel.RmaException}; one that is refused for its arguments or its epoch changes nothing. Ids
 * such as L3 name the rules in the manual.
 */
@NullMarked
package dev.oriel;

import org.jspecify.annotations.NullMarked;
