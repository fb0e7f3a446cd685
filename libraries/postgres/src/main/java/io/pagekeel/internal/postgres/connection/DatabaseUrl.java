package io.pagekeel.internal.postgres.connection;

import static java.util.stream.Collectors.joining;

import io.pagekeel.internal.contract.ErrorCode;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Where a database is and who connects to it. Its text form never shows the password. */
public final class DatabaseUrl {
  /** The keywords that are used here, and that the driver is not given. */
  private static final Set<String> OWN_KEYWORDS =
      Set.of(
          "host",
          "hostaddr",
          "port",
          "dbname",
          "service",
          "passfile",
          "target_session_attrs",
          "targetServerType",
          "load_balance_hosts",
          "loadBalanceHosts");

  private final List<Host> hosts;
  private final String database;
  private final String user;
  private final List<ServerKind> wanted;
  private final boolean shuffled;
  private final PasswordFile passwords;
  private final DriverParameters driver;

  private DatabaseUrl(ConnectionString given, Environment environment) {
    Map<String, String> defaults = defaults(given, environment);
    Map<String, String> keywords = new HashMap<>(defaults);
    keywords.putAll(given.keywords());
    keywords.values().removeIf(String::isEmpty);

    user = keywords.computeIfAbsent("user", unused -> System.getProperty("user.name"));
    database = keywords.getOrDefault("dbname", user);
    hosts = Host.all(keywords, defaults.getOrDefault("port", "5432"));
    wanted = wanted(keywords);
    shuffled =
        "random".equals(keywords.get("load_balance_hosts"))
            || "true".equals(keywords.get("loadBalanceHosts"));
    String passfile = keywords.get("passfile");
    passwords =
        new PasswordFile(passfile == null ? environment.inHome(".pgpass") : Path.of(passfile));

    keywords.keySet().removeAll(OWN_KEYWORDS);
    driver = new DriverParameters(keywords, given.jdbc(), environment);
    refuseUncheckedNames();
  }

  /**
   * Reads a libpq or JDBC URL, or libpq's keywords. What it leaves out comes from its service, and
   * then from the PG* variables.
   */
  public static DatabaseUrl parse(String text, Map<String, String> environment) {
    return new DatabaseUrl(ConnectionString.parse(text), new Environment(environment));
  }

  private static Map<String, String> defaults(ConnectionString given, Environment environment) {
    Map<String, String> defaults = environment.keywords();
    String service = given.keywords().getOrDefault("service", defaults.getOrDefault("service", ""));
    if (!service.isEmpty()) {
      defaults.putAll(ServiceFile.read(service, environment));
    }
    return defaults;
  }

  private static List<ServerKind> wanted(Map<String, String> keywords) {
    String jdbcType = keywords.get("targetServerType");
    if (jdbcType == null) {
      return ServerKind.wanted(keywords.getOrDefault("target_session_attrs", "any"));
    }
    // To the driver, a primary is a server that can be written to.
    return ServerKind.wanted(jdbcType.equals("primary") ? "read-write" : jdbcType);
  }

  /** The driver checks a certificate against the address that it connects to. */
  private void refuseUncheckedNames() {
    boolean checksName = "verify-full".equals(parameters().get("sslmode"));
    if (checksName && hosts.stream().anyMatch(host -> !host.name().equals(host.address()))) {
      throw ErrorCode.INVALID_CONFIGURATION.error(
          "with hostaddr, Pagekeel cannot check the server's certificate against its host name",
          "Leave hostaddr (PGHOSTADDR) out.");
    }
  }

  /** The parameters that have no effect, each as a sentence. */
  public List<String> notes() {
    return driver.notes();
  }

  /** What decides which table a name means: the servers, the database and the session's options. */
  public List<String> place() {
    return List.of(
        address(),
        parameters().getOrDefault("options", ""),
        parameters().getOrDefault("currentSchema", ""));
  }

  private String address() {
    return hosts.stream().map(Host::toString).collect(joining(",")) + "/" + database;
  }

  public String database() {
    return database;
  }

  List<Host> hostsToTry() {
    List<Host> order = new ArrayList<>(hosts);
    if (shuffled) {
      Collections.shuffle(order);
    }
    return order;
  }

  List<ServerKind> wanted() {
    return wanted;
  }

  Map<String, String> parameters() {
    return driver.parameters();
  }

  /**
   * The PG* variables that lead one of PostgreSQL's own programs to the server that {@code
   * connection} has reached.
   */
  public Map<String, String> libpqVariables(Connection connection) throws SQLException {
    String reached = connection.getMetaData().getURL();
    Host host =
        hosts.stream().filter(one -> reached.contains("//" + one + "/")).findFirst().orElseThrow();
    Map<String, String> keywords = new HashMap<>(driver.libpqKeywords());
    keywords.putAll(
        Map.of(
            "host",
            host.name(),
            "port",
            Integer.toString(host.port()),
            "dbname",
            database,
            "user",
            user));
    if (!host.address().equals(host.name())) {
      keywords.put("hostaddr", host.address());
    }
    password(host).ifPresent(password -> keywords.put("password", password));
    return Environment.variablesFor(keywords);
  }

  Optional<String> password(Host host) {
    return Optional.ofNullable(parameters().get("password"))
        .or(() -> passwords.find(host, database, user));
  }

  @Override
  public String toString() {
    return "postgres://" + user + "@" + address();
  }
}
