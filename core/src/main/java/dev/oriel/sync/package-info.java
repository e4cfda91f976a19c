/** Opens and closes epochs, and awaits signals. */
@NullMarked
package dev.oriel.sync;

import org.jspecify.annotations.NullMarked;
