/** TCP links, and the Netty event loop that is each rank's agent. Not part of Oriel's API. */
@NullMarked
package dev.oriel.transport.tcp;

import org.jspecify.annotations.NullMarked;
