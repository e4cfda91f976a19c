/**
 * The target's side of a window: the lock queue, exposure, and applying operations. Nothing here
 * blocks or trusts the origin, and every caller holds the engine lock.
 */
package dev.oriel.target;
