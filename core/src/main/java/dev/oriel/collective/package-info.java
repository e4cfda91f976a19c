/** The steps of collectives, and whether the ranks' calls agree. Nothing here waits. */
package dev.oriel.collective;
