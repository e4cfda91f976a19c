/** The shapes behind datatypes, and copying along them. Depends on nothing else in Oriel. */
package dev.oriel.layout;
