/**
 * The API of Open MPI's Java bindings, as a thin layer over {@link dev.oriel}. Start at {@link
 * mpi.MPI}.
 */
@NullMarked
package mpi;

import org.jspecify.annotations.NullMarked;
