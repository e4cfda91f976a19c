/** The shapes behind datatypes, and copying along them. Depends on nothing else in Oriel. */
@NullMarked
package dev.oriel.layout;

import org.jspecify.annotations.NullMarked;
