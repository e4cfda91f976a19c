/** Starts a job's ranks as processes on this host, and sees them to their end. */
@NullMarked
package dev.oriel.cli.launch;

import org.jspecify.annotations.NullMarked;
