/** Which ranks are still in the job. Every caller holds the engine lock. */
package dev.oriel.membership;
