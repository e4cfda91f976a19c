import dev.oriel.*;

// A client of `oriel serve --window visits=8`. It takes the service's address, and reads the secret
// from ORIEL_CLIENT_SECRET.
void main(String[] args) {
  try (Client client = Client.connect(args[0]);
      RemoteWindow visits = client.open("visits");
      Epoch _ = visits.lockAll()) {
    for (int part = 0; part < visits.partCount(); part++) {
      IO.println("visit " + (visits.fetchAndAdd(part, 0, 1) + 1) + " to part " + part);
    }
  }
}
