/** Handshakes and addresses: how ranks find, trust and link to each other. */
@NullMarked
package dev.oriel.bootstrap;

import org.jspecify.annotations.NullMarked;
