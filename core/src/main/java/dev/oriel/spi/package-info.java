/**
 * What a transport provides. A transport only moves bytes; programs need nothing here. A method
 * that a later release adds to an interface that transports implement will have a default.
 */
@NullMarked
package dev.oriel.spi;

import org.jspecify.annotations.NullMarked;
