/** What a rank knows before it connects. */
package dev.oriel.config;
