package io.pagekeel.internal.postgres.connection;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.pagekeel.internal.storage.DurableFiles;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The PG* variables, and the files that they and the home folder lead to. */
record Environment(Map<String, String> variables) {
  private static final Map<String, String> KEYWORDS =
      Map.ofEntries(
          Map.entry("PGAPPNAME", "application_name"),
          Map.entry("PGCHANNELBINDING", "channel_binding"),
          Map.entry("PGCONNECT_TIMEOUT", "connect_timeout"),
          Map.entry("PGDATABASE", "dbname"),
          Map.entry("PGGSSENCMODE", "gssencmode"),
          Map.entry("PGHOST", "host"),
          Map.entry("PGHOSTADDR", "hostaddr"),
          Map.entry("PGKRBSRVNAME", "krbsrvname"),
          Map.entry("PGLOADBALANCEHOSTS", "load_balance_hosts"),
          Map.entry("PGOPTIONS", "options"),
          Map.entry("PGPASSFILE", "passfile"),
          Map.entry("PGPASSWORD", "password"),
          Map.entry("PGPORT", "port"),
          Map.entry("PGREQUIREAUTH", "require_auth"),
          Map.entry("PGREQUIRESSL", "requiressl"),
          Map.entry("PGSERVICE", "service"),
          Map.entry("PGSSLCERT", "sslcert"),
          Map.entry("PGSSLCERTMODE", "sslcertmode"),
          Map.entry("PGSSLCRL", "sslcrl"),
          Map.entry("PGSSLCRLDIR", "sslcrldir"),
          Map.entry("PGSSLKEY", "sslkey"),
          Map.entry("PGSSLMAXPROTOCOLVERSION", "ssl_max_protocol_version"),
          Map.entry("PGSSLMINPROTOCOLVERSION", "ssl_min_protocol_version"),
          Map.entry("PGSSLMODE", "sslmode"),
          Map.entry("PGSSLNEGOTIATION", "sslnegotiation"),
          Map.entry("PGSSLROOTCERT", "sslrootcert"),
          Map.entry("PGSSLSNI", "sslsni"),
          Map.entry("PGTARGETSESSIONATTRS", "target_session_attrs"),
          Map.entry("PGUSER", "user"));

  /** What the variables set, by libpq's names. */
  Map<String, String> keywords() {
    Map<String, String> keywords = new HashMap<>();
    KEYWORDS.forEach((name, keyword) -> get(name).ifPresent(value -> keywords.put(keyword, value)));
    return keywords;
  }

  /** The variables that set these keywords. A keyword that has none is left out. */
  static Map<String, String> variablesFor(Map<String, String> keywords) {
    Map<String, String> variables = new HashMap<>();
    KEYWORDS.forEach(
        (name, keyword) ->
            Optional.ofNullable(keywords.get(keyword))
                .ifPresent(value -> variables.put(name, value)));
    return variables;
  }

  /** An empty variable counts as not set. */
  Optional<String> get(String name) {
    return Optional.ofNullable(variables.get(name)).filter(value -> !value.isEmpty());
  }

  Path inHome(String file) {
    return Path.of(get("HOME").orElse(System.getProperty("user.home"))).resolve(file);
  }

  /** The lines of a file as people save it. None if there is no such file. */
  static List<String> lines(Path file) {
    if (!Files.isRegularFile(file)) {
      return List.of();
    }
    String text = new String(DurableFiles.using(file, () -> Files.readAllBytes(file)), UTF_8);
    return text.replace("\uFEFF", "").lines().toList();
  }
}
