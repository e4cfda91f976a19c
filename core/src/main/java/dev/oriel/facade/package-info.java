/** Implements the API: the names of calls, error handlers and interceptors. */
package dev.oriel.facade;
