package dev.oriel.rma;

import dev.oriel.wire.Frame;

/** The calls that take buffers, each with its name and the kind of frame that carries it. */
public enum Form {
  PUT("put", Frame.PUT),
  RPUT("rput", Frame.PUT),
  GET("get", Frame.GET),
  RGET("rget", Frame.GET),
  ACCUMULATE("accumulate", Frame.ACCUMULATE),
  RACCUMULATE("raccumulate", Frame.ACCUMULATE),
  FETCH("getAccumulate", Frame.FETCH),
  RFETCH("rgetAccumulate", Frame.FETCH),
  FETCH_ONE("fetchAndOp", Frame.FETCH);

  public final String call;
  final int kind;
  final boolean fetches;
  final boolean combines;
  final boolean request;

  Form(String call, int kind) {
    this.call = call;
    this.kind = kind;
    fetches = kind == Frame.GET || kind == Frame.FETCH;
    combines = kind == Frame.ACCUMULATE || kind == Frame.FETCH;
    request = call.startsWith("r");
  }
}
