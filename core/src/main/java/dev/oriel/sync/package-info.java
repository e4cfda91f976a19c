/** Opens and closes epochs, and awaits signals. */
package dev.oriel.sync;
