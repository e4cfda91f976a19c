/** Finds a program's races: buffers that it uses too early, and operations that conflict. */
package dev.oriel.check;
