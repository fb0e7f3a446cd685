package io.pagekeel.internal.starter.wiring;

import io.pagekeel.internal.endpoint.Endpoint;
import io.pagekeel.internal.endpoint.EndpointSettings;
import io.pagekeel.internal.postgres.connection.DatabaseUrl;
import io.pagekeel.internal.postgres.database.Database;
import io.pagekeel.internal.web.Web;
import java.time.Clock;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What jobs share and must close: pools, HTTP clients and the hosted endpoint. Each is made on
 * first use.
 */
public final class Resources implements AutoCloseable {
  private final Supplier<EndpointSettings> hosting;
  private final Extensions extensions;
  private final Map<String, Database> pools = new HashMap<>();
  private final Map<String, Database> poolsWithoutTriggers = new HashMap<>();
  private final Map<Web.Settings, Web> webs = new HashMap<>();
  private final List<Runnable> closers = new ArrayList<>();
  private @Nullable Endpoint endpoint;

  Resources(Supplier<EndpointSettings> hosting, Extensions extensions) {
    this.hosting = hosting;
    this.extensions = extensions;
  }

  /** For a process that only reads jobs' ledgers, and so hosts no endpoint. */
  public static Resources forLooking() {
    return new Resources(
        () -> {
          throw new IllegalStateException("only a process that runs jobs hosts an endpoint");
        },
        Extensions.NONE);
  }

  /** For a process that asks a dataset, and runs no job. */
  public static Resources hosting(Supplier<EndpointSettings> settings) {
    return new Resources(settings, Extensions.NONE);
  }

  /** For a process that serves {@code served}, and looks at jobs. Closing them closes it too. */
  public static Resources beside(Endpoint served) {
    Resources resources = forLooking();
    resources.endpoint = served;
    return resources;
  }

  /** The pool through which jobs write to the database that has this name in the configuration. */
  public synchronized Database database(String name, DatabaseUrl url) {
    return pools.computeIfAbsent(name, unused -> Database.forWriting(url));
  }

  synchronized Database databaseWithoutTriggers(String name, DatabaseUrl url) {
    return poolsWithoutTriggers.computeIfAbsent(
        name, unused -> Database.forWritingWithoutTriggers(url));
  }

  public synchronized Web web(Web.Settings settings) {
    return webs.computeIfAbsent(settings, Web::new);
  }

  synchronized void atClose(Runnable closer) {
    closers.add(closer);
  }

  public Extensions extensions() {
    return extensions;
  }

  synchronized Endpoint endpoint() {
    if (endpoint == null) {
      endpoint = new Endpoint(hosting.get(), Clock.systemUTC(), entry -> {});
    }
    return endpoint;
  }

  @Override
  public synchronized void close() {
    if (endpoint != null) {
      endpoint.close();
    }
    pools.values().forEach(Database::close);
    poolsWithoutTriggers.values().forEach(Database::close);
    webs.values().forEach(Web::close);
    closers.forEach(Runnable::run);
  }
}
