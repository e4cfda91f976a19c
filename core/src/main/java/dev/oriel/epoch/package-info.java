/** The epoch table and the locks that a rank holds. Nothing here waits. */
package dev.oriel.epoch;
