/** The engine lock, the links, the agent, and all waiting. */
@Outlined
package dev.oriel.progress;

import dev.oriel.jit.Outlined;
