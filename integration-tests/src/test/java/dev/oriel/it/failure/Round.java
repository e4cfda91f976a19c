package dev.oriel.it.failure;

import dev.oriel.Communicator;

/**
 * One victim and two survivors.
 *
 * @param victim its world rank
 * @param sharesMemory whether it maps the survivors' parts, and so cannot be cut off
 */
record Round(Communicator team, int victim, boolean sharesMemory) {}
