package io.pagekeel.internal.endpoint;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.contract.ReadMode;
import io.pagekeel.internal.contract.Scope;
import io.pagekeel.internal.endpoint.cursor.Cursors;
import io.pagekeel.internal.endpoint.dataset.DatasetSpec;
import io.pagekeel.internal.endpoint.dataset.Query;
import io.pagekeel.internal.endpoint.dataset.ServedDataset;
import io.pagekeel.internal.endpoint.directory.SingleDatasets;
import io.pagekeel.internal.endpoint.group.GroupSpec;
import io.pagekeel.internal.endpoint.group.ServedGroup;
import io.pagekeel.internal.endpoint.identity.Identity;
import io.pagekeel.internal.endpoint.keys.KeyRing;
import io.pagekeel.internal.endpoint.page.Pager;
import io.pagekeel.internal.endpoint.snapshot.HeldSnapshots;
import io.pagekeel.internal.endpoint.spool.Spools;
import io.pagekeel.internal.endpoint.tools.AdmissionControl;
import io.pagekeel.internal.endpoint.tools.Audit;
import io.pagekeel.internal.endpoint.tools.AuditEntry;
import io.pagekeel.internal.endpoint.tools.DatasetTools;
import io.pagekeel.internal.endpoint.tools.Datasets;
import io.pagekeel.internal.endpoint.tools.Tools;
import io.pagekeel.internal.postgres.database.Database;
import java.time.Clock;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.slf4j.LoggerFactory;

/**
 * The datasets' tools with everything behind them. It connects to a database when first asked to,
 * and needs no web server: {@link EndpointServer} adds one.
 */
public final class Endpoint implements AutoCloseable {
  private static final long LONGEST_SWEEP_INTERVAL_MILLIS = 60_000;

  private final Map<String, Database> databases = new HashMap<>();
  private final List<ServedDataset> datasets = new ArrayList<>();
  private final List<SingleDatasets> singles = new ArrayList<>();
  private final List<ServedGroup> groups = new ArrayList<>();
  private final ScheduledExecutorService sweeper = Executors.newSingleThreadScheduledExecutor();
  private final KeyRing keys;
  private final HeldSnapshots snapshots;
  private final Audit audit;
  private final AdmissionControl admission;
  private final Datasets byName;
  private final Tools tools;
  private final Health health;
  private volatile boolean stopping;

  /** Hands each call's entry to {@code auditLog} before the call is answered. */
  public Endpoint(EndpointSettings settings, Clock clock, Consumer<AuditEntry> auditLog) {
    EndpointSettings.Limits limits = settings.limits();
    keys = new KeyRing(settings.home());
    settings
        .databases()
        .forEach(
            (name, url) ->
                databases.put(
                    name, new Database(url, limits.poolSize(), limits.statementTimeout())));
    Cursors cursors = new Cursors(keys, clock, limits.cursorTtl());
    Spools spools =
        new Spools(
            settings.home().resolve("spools"), clock, limits.spoolTtl(), limits.spoolQuota());

    Map<String, Pager> pagers = new LinkedHashMap<>();
    for (DatasetSpec spec : settings.datasets()) {
      ServedDataset dataset =
          new ServedDataset(spec, requireNonNull(databases.get(spec.database())));
      datasets.add(dataset);
      pagers.put(spec.name(), new Pager(dataset, cursors, keys, spools));
    }
    for (GroupSpec spec : settings.groups()) {
      Database database = requireNonNull(databases.get(spec.shared().database()));
      groups.add(
          new ServedGroup(spec, database, member -> new Pager(member, cursors, keys, spools)));
    }
    datasets.stream()
        .collect(
            Collectors.groupingBy(ServedDataset::database, LinkedHashMap::new, Collectors.toList()))
        .forEach((database, own) -> singles.add(new SingleDatasets(database, own)));
    byName = new Datasets(pagers, singles, groups);
    health = new Health(databases, singles, groups);
    snapshots = new HeldSnapshots(keys, clock, limits.snapshotTtl());
    admission = new AdmissionControl(limits.rateLimit(), limits.poolSize());
    audit = new Audit(auditLog, clock, admission);
    tools =
        audit.around(admission.around(new DatasetTools(byName, settings.tools(), keys, snapshots)));

    long sweepMillis = Math.min(LONGEST_SWEEP_INTERVAL_MILLIS, limits.spoolTtl().toMillis());
    Future<?> unused =
        sweeper.scheduleWithFixedDelay(() -> sweep(spools), 0, sweepMillis, TimeUnit.MILLISECONDS);
    long leaseMillis = HeldSnapshots.SWEEP_INTERVAL.toMillis();
    unused =
        sweeper.scheduleWithFixedDelay(
            snapshots::sweep, leaseMillis, leaseMillis, TimeUnit.MILLISECONDS);
  }

  /** Fails now, rather than at the first call, if a dataset or the keys cannot be read. */
  public void prepare() {
    for (SingleDatasets ofOneDatabase : singles) {
      Optional<PagekeelException> fault = ofOneDatabase.faults().values().stream().findFirst();
      if (fault.isPresent()) {
        throw fault.get();
      }
    }
    groups.forEach(ServedGroup::memberNames);
    keys.signer();
  }

  public Health health() {
    return health;
  }

  /** Has the calls that wait for something answer now, and later ones at once. */
  void beginToStop() {
    stopping = true;
  }

  public boolean isStopping() {
    return stopping;
  }

  public KeyRing keys() {
    return keys;
  }

  public List<ServedDataset> datasets() {
    return List.copyOf(datasets);
  }

  public List<ServedGroup> groups() {
    return List.copyOf(groups);
  }

  /** Every transport calls these, so that each call is admitted and audited alike. */
  public Tools tools() {
    return tools;
  }

  public Datasets byName() {
    return byName;
  }

  /**
   * The scope that a listing with these filters would have. It refuses what a call would be
   * refused.
   */
  public Scope describe(Identity caller, String dataset, Map<String, JsonNode> filters) {
    Query query =
        new Query(
            caller, filters, List.of(), List.of(), ReadMode.AS_ORDERED, List.of(), scope -> {});
    return admission.withConnection(
        caller, () -> byName.pager(caller, dataset).dataset().select(query).scope());
  }

  public Audit audit() {
    return audit;
  }

  /**
   * Deletes expired spools. It never throws, since that would stop later sweeps. The next call that
   * needs a spool reports the cause.
   */
  private static void sweep(Spools spools) {
    try {
      spools.sweep();
    } catch (PagekeelException e) {
      LoggerFactory.getLogger(Endpoint.class).debug("spools not swept", e);
    }
  }

  @Override
  public void close() {
    sweeper.shutdownNow();
    snapshots.close();
    databases.values().forEach(Database::close);
  }
}
