package mpi;

import java.util.List;

/**
 * The sizes of the basic elements that a type lists, in order. Only a struct changes it: any other
 * derived type repeats the signature of the type that it is built from.
 *
 * @param runs empty for a single element
 */
record Signature(long bytes, long elements, List<Run> runs) {
  /** So many bytes of one signature, repeated. */
  record Run(Signature item, long bytes) {
    long elements() {
      return item.elementsIn(bytes);
    }
  }

  static Signature element(long bytes) {
    return new Signature(bytes, 1, List.of());
  }

  /** Returns the signature of a value and an int index. */
  static Signature pair(long bytes) {
    long value = bytes - Integer.BYTES;
    return of(
        List.of(new Run(element(value), value), new Run(element(Integer.BYTES), Integer.BYTES)));
  }

  static Signature of(List<Run> runs) {
    return new Signature(
        runs.stream().mapToLong(Run::bytes).sum(),
        runs.stream().mapToLong(Run::elements).sum(),
        runs);
  }

  /** Returns how many elements fill a length, or -1 if it ends within one. */
  long elementsIn(long length) {
    if (bytes == 0) {
      return 0;
    }
    long found = length / bytes * elements;
    long rest = length % bytes;
    for (int i = 0; rest > 0 && i < runs.size(); i++) {
      Run run = runs.get(i);
      long taken = Math.min(rest, run.bytes);
      long more = run.item.elementsIn(taken);
      if (more < 0) {
        return -1;
      }
      found += more;
      rest -= taken;
    }
    return rest == 0 ? found : -1;
  }

  /** Returns the bytes of the first so many elements. Throws ArithmeticException past 64 bits. */
  long bytesOf(long count) {
    if (elements == 0) {
      return 0;
    }
    long length = Math.multiplyExact(count / elements, bytes);
    long rest = count % elements;
    for (int i = 0; rest > 0; i++) {
      Run run = runs.get(i);
      long taken = Math.min(rest, run.elements());
      length = Math.addExact(length, run.item.bytesOf(taken));
      rest -= taken;
    }
    return length;
  }
}
