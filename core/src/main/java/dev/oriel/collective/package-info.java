/** Tagged messages, and the collective algorithms built on them. */
@NullMarked
package dev.oriel.collective;

import org.jspecify.annotations.NullMarked;
