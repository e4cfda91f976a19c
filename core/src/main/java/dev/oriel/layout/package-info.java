/** The shapes behind datatypes, and copying along them. Uses nothing of the API. */
package dev.oriel.layout;
