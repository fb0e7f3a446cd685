package io.pagekeel.internal.web;

import io.pagekeel.internal.contract.ErrorCode;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;

/** Private certificate authorities. */
public final class Authorities {
  private Authorities() {}

  /**
   * Trusts the certificates of a PEM file, and no others.
   *
   * @param setting names the file, for an error
   */
  public static TrustManager[] trusting(Path file, String setting) {
    try (InputStream in = Files.newInputStream(file)) {
      KeyStore store = KeyStore.getInstance("PKCS12");
      store.load(null, null);
      for (Certificate certificate :
          CertificateFactory.getInstance("X.509").generateCertificates(in)) {
        store.setCertificateEntry("authority-" + store.size(), certificate);
      }
      if (store.size() == 0) {
        throw new CertificateException();
      }
      TrustManagerFactory trust =
          TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
      trust.init(store);
      return trust.getTrustManagers();
    } catch (IOException | GeneralSecurityException e) {
      throw ErrorCode.INVALID_CONFIGURATION
          .error("cannot read a certificate from " + file, "Set " + setting + " to a PEM file.")
          .causedBy(e);
    }
  }
}
