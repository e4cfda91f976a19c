/**
 * The target's side of a window: the lock queue, exposure, and applying operations. Nothing here
 * blocks or trusts the origin, and every caller holds the engine lock.
 */
@Outlined
package dev.oriel.target;

import dev.oriel.jit.Outlined;
