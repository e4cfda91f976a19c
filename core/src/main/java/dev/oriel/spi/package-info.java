/** What a transport provides. A transport only moves bytes; programs need nothing here. */
@NullMarked
package dev.oriel.spi;

import org.jspecify.annotations.NullMarked;
