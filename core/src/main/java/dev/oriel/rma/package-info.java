/** Checks an operation, and gives it to its target's route. */
package dev.oriel.rma;
