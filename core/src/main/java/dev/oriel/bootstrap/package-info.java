/** Handshakes and addresses: how ranks find, trust and link to each other. */
package dev.oriel.bootstrap;
