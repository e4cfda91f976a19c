/** Settings, the rendezvous, and the handshake that opens every link. */
@NullMarked
package dev.oriel.bootstrap;

import org.jspecify.annotations.NullMarked;
