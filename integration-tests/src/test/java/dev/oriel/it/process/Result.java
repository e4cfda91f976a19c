package dev.oriel.it.process;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;

/** How a process ended, and what it printed, read as UTF-8. */
public record Result(int status, String out, String err) {
  /** Fails the test, showing standard error, unless the status is 0. */
  public Result assertSuccess() {
    return assertStatus(0);
  }

  /** Fails the test, showing standard error, unless the status is this one. */
  public Result assertStatus(int expected) {
    assertThat(status)
        .as("exit status, after this on standard error:%n%s", err)
        .isEqualTo(expected);
    return this;
  }

  /** Returns the lines of standard output. */
  public List<String> outLines() {
    return out.lines().toList();
  }

  /** Returns the lines of standard error. */
  public List<String> errLines() {
    return err.lines().toList();
  }
}
