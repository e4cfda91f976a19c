package dev.oriel;

/** How an accumulate or a reduction combines two elements. Integer overflow wraps. */
public enum Op implements Operator {
  /** The greater of two integers or floating-point numbers. */
  MAX,
  /** The smaller of two integers or floating-point numbers. */
  MIN,
  /** The sum of integers, floating-point or complex numbers. */
  SUM,
  /** The product of integers, floating-point or complex numbers. */
  PROD,
  /** Logical and of integers or booleans: 1 or 0. */
  LAND,
  /** Logical or of integers or booleans: 1 or 0. */
  LOR,
  /** Logical exclusive or of integers or booleans: 1 or 0. */
  LXOR,
  /** Bitwise and of integers or raw bytes. */
  BAND,
  /** Bitwise or of integers or raw bytes. */
  BOR,
  /** Bitwise exclusive or of integers or raw bytes. */
  BXOR,
  /** The pair with the greater value; on a tie, the one with the smaller index. */
  MAXLOC,
  /** The pair with the smaller value; on a tie, the one with the smaller index. */
  MINLOC,
  /** The origin's element: an atomic write. Not for reductions. */
  REPLACE,
  /** The target's element: an atomic read. Only for calls that fetch. */
  NO_OP
}
