/** Checks a collective call's arguments, and gives it a schedule and memory. Nothing here waits. */
package dev.oriel.plan;
