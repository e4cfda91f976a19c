/** The classes generated from the control protocol. Not an API. */
@SuppressWarnings("requires-transitive-automatic")
module dev.oriel.proto {
  requires transitive com.google.protobuf;

  exports dev.oriel.proto;
}
