/** The engine lock, the links, the agent, and all waiting. */
@NullMarked
package dev.oriel.progress;

import org.jspecify.annotations.NullMarked;
