package dev.oriel.wire;

/** The other end sent what no correct rank sends. Its link is closed. */
public final class ProtocolViolation extends RuntimeException {
  public static final String FOREIGN = "it does not speak Oriel's protocol";

  private static final long serialVersionUID = 1;

  public ProtocolViolation(String message) {
    super(message);
  }

  public ProtocolViolation(String message, Throwable cause) {
    super(message, cause);
  }
}
