/** Where an array's elements are, how calls reach them, and its {@code .npy} file. Internal. */
@NullMarked
package dev.oriel.global.array;

import org.jspecify.annotations.NullMarked;
