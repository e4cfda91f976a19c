/** Requests and their futures. */
@NullMarked
package dev.oriel.request;

import org.jspecify.annotations.NullMarked;
