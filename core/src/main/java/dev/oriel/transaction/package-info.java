/** The steps of a transaction as they travel, what carries them out, and their results. */
package dev.oriel.transaction;
