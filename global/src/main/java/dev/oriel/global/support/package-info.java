/** What arrays, maps and queues have in common. */
@NullMarked
package dev.oriel.global.support;

import org.jspecify.annotations.NullMarked;
