/** Memory that the processes of one host share, and whether those processes still run. */
@Outlined
package dev.oriel.shm;

import dev.oriel.jit.Outlined;
