package io.pagekeel.internal.activities.iceberg.catalog;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import io.pagekeel.internal.activities.engine.location.Location;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.iceberg.CatalogProperties;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.Transaction;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.SessionCatalog;
import org.apache.iceberg.catalog.SupportsNamespaces;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.NoSuchNamespaceException;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.rest.HTTPClient;
import org.apache.iceberg.rest.RESTSessionCatalog;
import org.apache.iceberg.rest.RESTUtil;
import org.jspecify.annotations.Nullable;

/**
 * A catalogue that speaks Iceberg's REST protocol. A table's namespace is its schema. It connects
 * when it is first used.
 */
public final class RestCatalog implements LakeCatalog {
  /** The properties whose values may be quoted. */
  private static final Set<String> NO_SECRETS = Set.of("warehouse", "prefix", "scope");

  private final Location lake;
  private final Map<String, String> properties;
  private @Nullable RESTSessionCatalog session;

  /** Takes the properties of Iceberg's own client. */
  public RestCatalog(Location lake, Map<String, String> properties) {
    this.lake = lake;
    this.properties = properties;
  }

  private synchronized Catalog catalog() {
    if (session == null) {
      RESTSessionCatalog connecting =
          new RESTSessionCatalog(
              config ->
                  HTTPClient.builder(config)
                      .uri(config.get(CatalogProperties.URI))
                      .withHeaders(RESTUtil.configHeaders(config))
                      .build(),
              (context, config) -> new LocationFileIO(lake));
      Map<String, String> all = new HashMap<>(Map.of("rest-metrics-reporting-enabled", "false"));
      all.putAll(properties);
      connecting.initialize("pagekeel", all);
      session = connecting;
    }
    return session.asCatalog(SessionCatalog.SessionContext.createEmpty());
  }

  @Override
  public Optional<TableOperations> load(TablePlace table) {
    try {
      return Optional.of(
          ((HasTableOperations) catalog().loadTable(identifier(table))).operations());
    } catch (NoSuchTableException | NoSuchNamespaceException e) {
      return Optional.empty();
    }
  }

  @Override
  public Transaction create(TablePlace table, Schema schema, Map<String, String> tableProperties) {
    SupportsNamespaces namespaces = (SupportsNamespaces) catalog();
    Namespace namespace = identifier(table).namespace();
    if (!namespaces.namespaceExists(namespace)) {
      namespaces.createNamespace(namespace);
    }
    return catalog()
        .buildTable(identifier(table), schema)
        .withLocation(table.toString())
        .withProperties(tableProperties)
        .createTransaction();
  }

  private static TableIdentifier identifier(TablePlace table) {
    return TableIdentifier.of(Namespace.of(table.schema()), table.name());
  }

  @Override
  public List<String> secrets() {
    // A credential is an id and a secret, with a colon between them.
    return properties.entrySet().stream()
        .filter(property -> !NO_SECRETS.contains(property.getKey()))
        .flatMap(
            property ->
                Stream.concat(
                    Stream.of(property.getValue()),
                    Splitter.on(CharMatcher.anyOf(": @")).splitToStream(property.getValue())))
        .toList();
  }

  @Override
  public synchronized void close() {
    try {
      if (session != null) {
        session.close();
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
