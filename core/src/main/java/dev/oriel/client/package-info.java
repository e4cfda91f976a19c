/** A client's connections to the ranks that serve it, and its look-ups. */
package dev.oriel.client;
