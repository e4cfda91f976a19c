package dev.oriel;

/** Which TCP connections use TLS 1.3. All the ranks of a job must make the same choice. */
public enum Encryption {
  /** Those that leave the host. RDMA is still used where it works, and is not encrypted. */
  AUTO,
  /** All, on loopback too. This rules RDMA out. Ranks on one host can still share memory. */
  ALWAYS,
  /** None, for a network that is trusted. */
  NEVER
}
