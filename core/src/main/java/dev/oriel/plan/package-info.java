/** Checks a collective call's arguments, and gives it a schedule and memory. Nothing here waits. */
@Outlined
package dev.oriel.plan;

import dev.oriel.jit.Outlined;
