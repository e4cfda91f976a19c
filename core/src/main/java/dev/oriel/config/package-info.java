/** What a rank knows before it connects. */
@NullMarked
package dev.oriel.config;

import org.jspecify.annotations.NullMarked;
