/** Requests and their futures. */
package dev.oriel.request;
