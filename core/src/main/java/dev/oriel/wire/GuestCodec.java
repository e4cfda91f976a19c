package dev.oriel.wire;

import static com.google.protobuf.ByteString.copyFromUtf8;

import dev.oriel.Info;
import dev.oriel.Transport;
import dev.oriel.proto.Listing;

/** The control messages of handles and clients, to and from protobuf. */
final class GuestCodec {
  private GuestCodec() {}

  static void encode(Control.AboutGuests message, dev.oriel.proto.Control.Builder out) {
    switch (message) {
      case Control.Attach(int context, boolean readOnly) ->
          out.getAttachBuilder().setContext(context).setReadOnly(readOnly);
      case Control.Evicted(Fault fault) ->
          out.getEvictedBuilder()
              .setErrorClass(fault.errorClass().name())
              .setReasonBytes(copyFromUtf8(ControlCodec.clipped(fault.reason())));
      case Control.Lookup(String name, int firstPart) ->
          out.getLookupBuilder().setNameBytes(copyFromUtf8(name)).setFirstPart(firstPart);
      case Control.Listing listing -> encode(listing, out.getListingBuilder());
    }
  }

  private static void encode(Control.Listing in, Listing.Builder out) {
    out.setPartCount(in.partCount())
        .setOwnContext(in.ownContext())
        .setOwnToken(in.ownToken())
        .setDynamic(in.dynamic())
        .setReadOnly(in.readOnly());
    in.info()
        .asMap()
        .forEach(
            (key, value) ->
                out.addInfoBuilder()
                    .setKeyBytes(copyFromUtf8(key))
                    .setValueBytes(copyFromUtf8(value)));
    for (Control.Place place : in.places()) {
      out.addPlacesBuilder()
          .setEndpoint(HandshakeCodec.encode(Transport.TCP.name(), place.address()))
          .setToken(place.token())
          .setContext(place.context())
          .setBytes(place.bytes())
          .setUnit(place.unit())
          .setAbsenceBytes(copyFromUtf8(place.absence()));
    }
  }

  static Control decode(dev.oriel.proto.Control in) {
    if (in.hasAttach()) {
      return new Control.Attach(in.getAttach().getContext(), in.getAttach().getReadOnly());
    } else if (in.hasEvicted()) {
      return new Control.Evicted(
          ControlCodec.fault(in.getEvicted().getErrorClass(), in.getEvicted().getReason()));
    } else if (in.hasLookup()) {
      return new Control.Lookup(in.getLookup().getName(), in.getLookup().getFirstPart());
    }
    return decode(in.getListing());
  }

  private static Control decode(Listing in) {
    Info info = Info.EMPTY;
    for (Listing.Pair pair : in.getInfoList()) {
      if (pair.getKey().isBlank()) {
        throw new IllegalArgumentException("a key is blank");
      }
      info = info.with(pair.getKey(), pair.getValue());
    }
    return new Control.Listing(
        in.getPartCount(),
        in.getOwnContext(),
        in.getOwnToken(),
        in.getDynamic(),
        in.getReadOnly(),
        info,
        in.getPlacesList().stream().map(GuestCodec::decode).toList());
  }

  private static Control.Place decode(Listing.Place in) {
    if (in.getBytes() < 0 || in.getUnit() <= 0) {
      throw new IllegalArgumentException("a number is out of range");
    }
    return new Control.Place(
        HandshakeCodec.decode(in.getEndpoint()),
        in.getToken(),
        in.getContext(),
        in.getBytes(),
        in.getUnit(),
        in.getAbsence());
  }
}
