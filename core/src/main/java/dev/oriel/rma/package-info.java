/** Checks an operation, and gives it to its target's route. */
@NullMarked
package dev.oriel.rma;

import org.jspecify.annotations.NullMarked;
