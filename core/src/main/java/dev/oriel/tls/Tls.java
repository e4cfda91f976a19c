package dev.oriel.tls;

import dev.oriel.spi.Link;
import java.io.IOException;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.security.cert.X509Certificate;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.TrustManager;
import javax.net.ssl.X509ExtendedTrustManager;
import org.jspecify.annotations.Nullable;

/**
 * Puts TLS on links. Such a link keeps out those who listen, but says nothing of who is at its
 * other end: that is for a proof of the secret which covers its {@link TlsLink#binding}.
 *
 * <p>The links of one instance share its buffers, so only one may be in a call at a time.
 */
public final class Tls {
  private static final String PROTOCOL = "TLSv1.3";

  /** The JDK hands out no ticket for resumption that would outlast the week which TLS allows. */
  private static final int NO_TICKETS_SECONDS = 8 * 24 * 3600;

  private final ByteBuffer staged = ByteBuffer.allocate(TlsLink.PAYLOAD_BYTES);
  private final ByteBuffer sealed = ByteBuffer.allocate(TlsLink.MAX_UNSENT_BYTES);
  private @Nullable SSLContext dialing;
  private @Nullable SSLContext accepting;

  /** Takes over a link on which nothing is under way in either direction. */
  public TlsLink secure(Link carrier, boolean dialer) throws IOException {
    return new TlsLink(carrier, engine(dialer), staged, sealed);
  }

  SSLEngine engine(boolean dialer) throws SSLException {
    try {
      SSLEngine engine = (dialer ? dialing() : accepting()).createSSLEngine();
      engine.setUseClientMode(dialer);
      var parameters =
          new SSLParameters(new String[] {"TLS_AES_128_GCM_SHA256"}, new String[] {PROTOCOL});
      parameters.setNamedGroups(new String[] {"x25519"});
      parameters.setSignatureSchemes(new String[] {"ed25519"});
      engine.setSSLParameters(parameters);
      engine.beginHandshake();
      return engine;
    } catch (GeneralSecurityException | IllegalArgumentException e) {
      throw new SSLException("this JDK cannot provide TLS 1.3: " + e, e);
    }
  }

  private SSLContext dialing() throws GeneralSecurityException {
    if (dialing == null) {
      dialing = context();
    }
    return dialing;
  }

  private SSLContext accepting() throws GeneralSecurityException {
    if (accepting == null) {
      accepting = context(new Identity());
    }
    return accepting;
  }

  private static SSLContext context(KeyManager... keys) throws GeneralSecurityException {
    // A provider that the program has put first may lack the exporter.
    SSLContext context = SSLContext.getInstance(PROTOCOL, "SunJSSE");
    context.init(keys, new TrustManager[] {new AnyCertificate()}, null);
    context.getServerSessionContext().setSessionTimeout(NO_TICKETS_SECONDS);
    context.getServerSessionContext().setSessionCacheSize(1);
    return context;
  }

  private static final class AnyCertificate extends X509ExtendedTrustManager {
    @Override
    public void checkServerTrusted(X509Certificate[] chain, String type, SSLEngine engine) {}

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String type, Socket socket) {}

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String type) {}

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String type, SSLEngine engine) {}

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String type, Socket socket) {}

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String type) {}

    @Override
    public X509Certificate[] getAcceptedIssuers() {
      return new X509Certificate[0];
    }
  }
}
