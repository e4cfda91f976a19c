package dev.oriel.cli.launch;

import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A program's entry point, chosen as the {@code java} command does (JLS 12.1.4). */
record MainMethod(Method method, @Nullable Constructor<?> constructor) {
  static MainMethod of(String className) {
    try {
      return of(
          Class.forName(className.replace('/', '.'), false, ClassLoader.getSystemClassLoader()));
    } catch (ClassNotFoundException _) {
      throw new LaunchException(
          "no class " + className + " on the class path: give a class's full name, and -cp PATH");
    } catch (LinkageError e) {
      throw new LaunchException("cannot load " + className, e);
    }
  }

  private static MainMethod of(Class<?> type) {
    Method method = find(type, String[].class);
    if (method == null) {
      method = find(type);
    }
    if (method == null) {
      throw new LaunchException(type.getName() + " has no void main(String[]) or void main()");
    }
    method.setAccessible(true);
    if (Modifier.isStatic(method.getModifiers())) {
      return new MainMethod(method, null);
    }
    for (Constructor<?> constructor : type.getDeclaredConstructors()) {
      if (constructor.getParameterCount() == 0
          && !Modifier.isPrivate(constructor.getModifiers())
          && !Modifier.isAbstract(type.getModifiers())) {
        constructor.setAccessible(true);
        return new MainMethod(method, constructor);
      }
    }
    throw new LaunchException(
        type.getName() + " needs a static main, or a constructor without parameters to call");
  }

  private static @Nullable Method find(Class<?> type, Class<?>... parameters) {
    for (Class<?> owner = type; owner != null; owner = owner.getSuperclass()) {
      Method declared = among(owner.getDeclaredMethods(), parameters);
      if (declared != null) {
        return declared;
      }
    }
    // Only a default method of an interface is left.
    return among(type.getMethods(), parameters);
  }

  private static @Nullable Method among(Method[] methods, Class<?>[] parameters) {
    for (Method method : methods) {
      if (method.getName().equals("main")
          && method.getReturnType() == void.class
          && !Modifier.isPrivate(method.getModifiers())
          && Arrays.equals(method.getParameterTypes(), parameters)) {
        return method;
      }
    }
    return null;
  }

  /** Runs the program, and throws what it throws. */
  void invoke(String[] args) throws Throwable {
    try {
      Object instance = constructor == null ? null : constructor.newInstance();
      method.invoke(
          instance, method.getParameterCount() == 0 ? new Object[0] : new Object[] {args});
    } catch (InvocationTargetException e) {
      throw Objects.requireNonNullElse(e.getCause(), e);
    }
  }
}
