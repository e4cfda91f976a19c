/** What Oriel's own transports provide. Not an API. A transport only moves bytes. */
@NullMarked
package dev.oriel.spi;

import org.jspecify.annotations.NullMarked;
