/** The machine, and the checks of arguments that several calls share. */
@NullMarked
package dev.oriel.support;

import org.jspecify.annotations.NullMarked;
