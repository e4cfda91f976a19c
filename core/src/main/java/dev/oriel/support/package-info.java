/** The machine, and the checks of arguments that several calls share. */
package dev.oriel.support;
