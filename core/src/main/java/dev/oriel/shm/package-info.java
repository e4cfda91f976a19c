/** Memory that the processes of one host share, and whether those processes still run. */
package dev.oriel.shm;
