package dev.oriel.support;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;

/** Reaches private fields, such as those of the API whose getters would be API themselves. */
public final class HiddenFields {
  private HiddenFields() {}

  public static VarHandle find(Class<?> owner, String name, Class<?> type) {
    try {
      return MethodHandles.privateLookupIn(owner, MethodHandles.lookup())
          .findVarHandle(owner, name, type);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError(e.getMessage(), e);
    }
  }
}
