/** Tagged messages: matching, credit and offers. Nothing here waits. */
@Outlined
package dev.oriel.message;

import dev.oriel.jit.Outlined;
