/** The engine lock, the links, the agent, and all waiting. */
package dev.oriel.progress;
