/** Implements the API: the names of calls, error handlers and interceptors. */
@NullMarked
package dev.oriel.facade;

import org.jspecify.annotations.NullMarked;
