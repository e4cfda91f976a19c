/** The status command, which shows a running job from outside. */
@NullMarked
package dev.oriel.cli.status;

import org.jspecify.annotations.NullMarked;
