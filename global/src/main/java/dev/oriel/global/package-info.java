/** Arrays, maps and queues whose memory is spread over the ranks, and which any rank can use. */
@NullMarked
package dev.oriel.global;

import org.jspecify.annotations.NullMarked;
