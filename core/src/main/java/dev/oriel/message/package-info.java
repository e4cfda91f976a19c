/** Tagged messages: matching, credit and offers. Nothing here waits. */
@NullMarked
package dev.oriel.message;

import org.jspecify.annotations.NullMarked;
