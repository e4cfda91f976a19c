/** Which ranks are still in the job. Every caller holds the engine lock. */
@NullMarked
package dev.oriel.membership;

import org.jspecify.annotations.NullMarked;
