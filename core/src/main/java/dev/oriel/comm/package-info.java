/** Messages and collectives, as calls that wait. */
package dev.oriel.comm;
