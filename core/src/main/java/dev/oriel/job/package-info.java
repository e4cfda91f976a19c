/** Takes a rank into and out of its job, and acts on the coming and going of the others. */
package dev.oriel.job;
