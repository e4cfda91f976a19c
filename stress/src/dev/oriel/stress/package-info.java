/** The benchmarks, and what the stress tests share. Those lie in their subjects' packages. */
@NullMarked
package dev.oriel.stress;

import org.jspecify.annotations.NullMarked;
