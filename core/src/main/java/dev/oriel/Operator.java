package dev.oriel;

/** How a reduction combines items: by a predefined {@link Op}, or by a {@link UserOp}. */
public sealed interface Operator permits Op, UserOp {}
