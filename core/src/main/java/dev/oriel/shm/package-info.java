/** Memory that the processes of one host share, and whether those processes still run. */
@NullMarked
package dev.oriel.shm;

import org.jspecify.annotations.NullMarked;
