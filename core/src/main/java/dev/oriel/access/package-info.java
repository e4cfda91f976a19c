/** The calls that windows and handles share, and the handles of ranks and of clients. */
package dev.oriel.access;
