package io.pagekeel.internal.postgres.connection;

import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.Json;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.postgresql.PGProperty;

/**
 * Translates libpq's keywords for the JDBC driver, whose own parameters pass unchanged. A keyword
 * that cannot be honoured is refused if it decides the server, the role, the search path or TLS,
 * and otherwise noted.
 */
final class DriverParameters {
  private static final Map<String, String> DRIVER_NAMES =
      Map.of(
          "application_name", "ApplicationName",
          "channel_binding", "channelBinding",
          "connect_timeout", "connectTimeout",
          "gssencmode", "gssEncMode",
          "krbsrvname", "kerberosServerName",
          "require_auth", "requireAuth",
          "sslnegotiation", "sslNegotiation",
          "ssl_min_protocol_version", PemTls.MIN_PROTOCOL,
          "ssl_max_protocol_version", PemTls.MAX_PROTOCOL);

  /** Values that ask for what happens anyway. Prisma adds {@code schema=public} to its URLs. */
  private static final Map<String, String> USUAL_VALUES =
      Map.of(
          "sslcertmode",
          "allow",
          "sslsni",
          "1",
          "sslcompression",
          "0",
          "schema",
          "public",
          "keepalives",
          "1");

  private static final Pattern DECISIVE =
      Pattern.compile(
          "(?i).*(ssl|tls|host|port|server|service|session|database|dbname|user(?!_timeout)|role|auth|schema|search_?path|option|replication).*");

  private final Map<String, String> parameters = new HashMap<>();
  private final List<String> notes = new ArrayList<>();

  DriverParameters(Map<String, String> keywords, boolean jdbc, Environment environment) {
    new TreeMap<>(keywords).forEach(this::translate);
    chooseTrust(jdbc, environment);
    chooseTlsFactory(environment);
  }

  Map<String, String> parameters() {
    return Map.copyOf(parameters);
  }

  /** The parameters under libpq's names. */
  Map<String, String> libpqKeywords() {
    Map<String, String> keywords = new HashMap<>(parameters);
    DRIVER_NAMES.forEach(
        (keyword, driverName) ->
            keywords.compute(keyword, (unused, own) -> parameters.get(driverName)));
    // To the driver, ssl=true asks for a checked certificate.
    if (parameters.containsKey("ssl") && !parameters.get("ssl").equalsIgnoreCase("false")) {
      keywords.putIfAbsent("sslmode", "verify-full");
    }
    return keywords;
  }

  List<String> notes() {
    return List.copyOf(notes);
  }

  private void translate(String keyword, String value) {
    String driverName = DRIVER_NAMES.get(keyword);
    if (driverName != null) {
      parameters.putIfAbsent(driverName, value);
    } else if (keyword.equals("requiressl")) {
      if (value.equals("1")) {
        parameters.putIfAbsent("sslmode", "require");
      }
    } else if (PGProperty.forName(keyword) != null && !keyword.equals("replication")) {
      parameters.put(keyword, value);
    } else if (!value.equals(USUAL_VALUES.get(keyword))) {
      refuseOrNote(keyword);
    }
  }

  private void refuseOrNote(String keyword) {
    String parameter = "the connection parameter " + Json.write(keyword);
    if (!DECISIVE.matcher(keyword).matches()) {
      notes.add(parameter + " has no effect in Pagekeel");
      return;
    }
    throw ErrorCode.INVALID_CONFIGURATION.error(
        "Pagekeel cannot honour "
            + parameter
            + ", and without it the connection may be another one",
        "Check its spelling, or remove it from the URL, the service or the PG* variables. For a"
            + " search path or a role, write options=-c%20search_path=NAME or"
            + " options=-c%20role=NAME.");
  }

  private void chooseTrust(boolean jdbc, Environment environment) {
    String roots = parameters.get("sslrootcert");
    if (PemTls.SYSTEM_ROOTS.equals(roots)) {
      if (!parameters.getOrDefault("sslmode", "verify-full").equals("verify-full")) {
        throw ErrorCode.INVALID_CONFIGURATION.error(
            "sslrootcert=system proves nothing unless the host name is checked too",
            "Use sslmode=verify-full, or leave sslmode out.");
      }
      parameters.put("sslmode", "verify-full");
      environment.get("SSL_CERT_FILE").ifPresent(file -> parameters.put("sslrootcert", file));
      return;
    }
    Path file = roots == null ? environment.inHome(".postgresql/root.crt") : Path.of(roots);
    parameters.put("sslrootcert", file.toString());
    // Unlike the driver, libpq checks the server's authority whenever it has one to check against.
    if (!jdbc && "require".equals(parameters.get("sslmode")) && Files.exists(file)) {
      parameters.put("sslmode", "verify-ca");
    }
  }

  /** The driver's own factory stays wherever it is enough. */
  private void chooseTlsFactory(Environment environment) {
    Path usualKey = environment.inHome(".postgresql/postgresql.key");
    if (Files.exists(usualKey)) {
      parameters.putIfAbsent("sslkey", usualKey.toString());
    }
    boolean hasKey = parameters.containsKey("sslkey");
    if (hasKey) {
      parameters.putIfAbsent(
          "sslcert", environment.inHome(".postgresql/postgresql.crt").toString());
    }
    boolean needed =
        (hasKey && PemTls.isPem(Path.of(parameters.get("sslkey"))))
            || PemTls.SYSTEM_ROOTS.equals(parameters.get("sslrootcert"))
            || parameters.containsKey(PemTls.MIN_PROTOCOL)
            || parameters.containsKey(PemTls.MAX_PROTOCOL);
    if (needed) {
      parameters.putIfAbsent("sslfactory", PemTls.class.getName());
    }
  }
}
