package dev.oriel.check;

import dev.oriel.Interceptor;
import java.lang.StackWalker.StackFrame;
import java.util.Iterator;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** One of the program's calls: the method that it called, and the line from which it did. */
record Site(StackFrame callee, StackFrame caller) {
  private static final StackWalker WALKER =
      StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE);

  private static final Pattern ON_THE_WAY =
      Pattern.compile("dev\\.oriel\\.([A-Z]|(access|check|facade|rma)\\.)|(mpi|java|jdk)\\.");

  private static final ClassValue<Boolean> IS_PROGRAM =
      new ClassValue<>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
          return !ON_THE_WAY.matcher(type.getName()).lookingAt()
              && !Interceptor.class.isAssignableFrom(type);
        }
      };

  /** Returns the call that this thread is in. */
  static Site current() {
    return WALKER.walk(Site::find);
  }

  private static Site find(Stream<StackFrame> stack) {
    Iterator<StackFrame> frames = stack.iterator();
    StackFrame callee = frames.next();
    StackFrame caller = frames.next();
    while (!IS_PROGRAM.get(caller.getDeclaringClass()) && frames.hasNext()) {
      callee = caller;
      caller = frames.next();
    }
    return new Site(callee, caller);
  }

  @Override
  public String toString() {
    boolean hasLine = caller.getFileName() != null && caller.getLineNumber() > 0;
    return callee.getMethodName()
        + " at "
        + (hasLine
            ? caller.getFileName() + ":" + caller.getLineNumber()
            : caller.getClassName() + "." + caller.getMethodName());
  }
}
