module com.example {
  requires dev.oriel;
  requires dev.oriel.global;
}
