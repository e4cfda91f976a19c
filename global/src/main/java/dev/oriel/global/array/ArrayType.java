package dev.oriel.global.array;

import dev.oriel.Datatype;

/** What an array's elements are. Each takes eight bytes. */
public enum ArrayType {
  DOUBLE("f8", "float64"),
  LONG("i8", "int64");

  /** NumPy's code for the type, without a byte order. */
  final String code;

  final String numpyName;

  ArrayType(String code, String numpyName) {
    this.code = code;
    this.numpyName = numpyName;
  }

  Datatype datatype() {
    return this == DOUBLE ? Datatype.DOUBLE : Datatype.LONG;
  }
}
