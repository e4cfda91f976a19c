/** Arrays, maps and queues that the ranks of a job share, built on Oriel's public API. */
module dev.oriel.global {
  requires transitive dev.oriel;

  exports dev.oriel.global;
}
