package io.pagekeel.internal.endpoint.check;

import static java.util.stream.Collectors.toSet;

import io.pagekeel.internal.contract.Consistency;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.endpoint.dataset.DatasetSpec;
import io.pagekeel.internal.endpoint.dataset.Query;
import io.pagekeel.internal.endpoint.dataset.Selection;
import io.pagekeel.internal.endpoint.dataset.ServedDataset;
import io.pagekeel.internal.endpoint.dataset.TenantIsolation;
import io.pagekeel.internal.endpoint.fingerprint.UnderlyingRelation;
import io.pagekeel.internal.endpoint.identity.Identity;
import io.pagekeel.internal.postgres.catalogue.Relation;
import io.pagekeel.internal.postgres.database.Database;
import io.pagekeel.internal.postgres.database.Sql;
import io.pagekeel.internal.postgres.database.SqlErrors;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/** Checks one dataset, with its real role and as its real clients. It writes nothing. */
public final class DatasetCheck {
  private static final int MAX_TENANTS_TRIED = 10;

  private static final List<Identity> STRANGERS =
      TenantIsolation.UNKNOWN_TENANTS.stream()
          .map(name -> new Identity("check", name, name, true))
          .toList();

  private static final Set<Finding.Code> UNUSED_POLICIES =
      Set.of(Finding.Code.RLS_BYPASSED, Finding.Code.RLS_DISABLED);

  private final ServedDataset dataset;
  private final DatasetSpec spec;
  private final List<Identity> clients;
  private final boolean tenantsFromClaims;
  private final Map<Object, Finding> findings = new LinkedHashMap<>();

  private DatasetCheck(ServedDataset dataset, List<Identity> clients, boolean tenantsFromClaims) {
    this.spec = dataset.spec();
    // The check must see what a tenant would, also where the endpoint refuses that tenant.
    this.dataset =
        new ServedDataset(spec.dividedBy(spec.tenancy().unguarded()), dataset.database());
    this.clients = clients.stream().filter(spec.access()::allows).toList();
    this.tenantsFromClaims = tenantsFromClaims;
  }

  /**
   * Checks the dataset. The flag says whether tokens can bring other tenants than those of {@code
   * clients}.
   */
  public static List<Finding> run(
      ServedDataset dataset, List<Identity> clients, boolean tenantsFromClaims) {
    DatasetCheck check = new DatasetCheck(dataset, clients, tenantsFromClaims);
    try {
      check.run();
    } catch (PagekeelException e) {
      check.add(Finding.unusable(dataset.spec().name(), e));
    }
    return List.copyOf(check.findings.values());
  }

  /**
   * Checks what the role may do in the whole database, which the configuration calls {@code name}.
   */
  public static Optional<Finding> ofRole(Database database, String name) {
    return database.transact(
        Database.Session.PLAIN, tx -> RolePrivileges.writable(tx.connection(), name));
  }

  private void run() {
    Relation relation = dataset.refresh().relation();
    List<UnderlyingRelation> underlying =
        dataset.read(
            Query.all(STRANGERS.get(0)),
            (selection, tx) -> UnderlyingRelation.of(tx.connection(), relation));
    for (UnderlyingRelation table : underlying) {
      RolePrivileges.rowSecurity(table, spec.name()).ifPresent(this::add);
    }
    List<Identity> readers = readers();
    checkPagingAs(readers, underlying);
    if (spec.changes() != null) {
      checkChanges(readers, underlying);
    }
    checkIsolation(relation, underlying.stream().anyMatch(UnderlyingRelation::policiesApply));
  }

  /** One caller for each tenant and environment that the clients have. */
  private List<Identity> readers() {
    return clients.stream()
        .filter(this::canRead)
        .map(client -> new Identity("check", client.tenant(), client.environment(), true))
        .distinct()
        .limit(MAX_TENANTS_TRIED)
        .toList();
  }

  private void checkPagingAs(List<Identity> readers, List<UnderlyingRelation> underlying) {
    ServedDataset.Work<Boolean> paging =
        (selection, tx) -> checkPaging(selection, underlying, tx.connection());
    if (readers.isEmpty()) {
      asStrangers(paging);
      return;
    }
    boolean sawRows = false;
    for (Identity reader : readers) {
      sawRows |= dataset.read(Query.all(reader), paging);
    }
    boolean policiesGuardRows =
        underlying.stream()
            .anyMatch(
                table -> table.policiesApply() && table.hasPolicyForRole() && table.hasRows());
    if (!sawRows && policiesGuardRows) {
      add(Finding.Code.RLS_HIDES_ALL, "the policies show no row to any client", readTheTenant());
    }
  }

  private void checkChanges(List<Identity> readers, List<UnderlyingRelation> underlying) {
    boolean onlyJobsRead = readers.isEmpty() && spec.tenancy().columns().isEmpty();
    List<Identity> callers =
        onlyJobsRead ? List.of(new Identity("check", null, null, true)) : readers;
    for (Identity caller : callers) {
      ChangesCheck.run(dataset, caller, underlying).forEach(this::add);
    }
  }

  /** Returns whether there are rows. */
  private boolean checkPaging(
      Selection selection, List<UnderlyingRelation> underlying, Connection connection)
      throws SQLException {
    // Fails here for a column that the role may not read.
    QueryPlan.of(connection, selection.sql().whole(selection.dataset().columns()));
    if (spec.consistency() != Consistency.MATERIALIZED) {
      PagingCheck paging = new PagingCheck(selection, underlying, connection);
      paging.cost().ifPresent(this::add);
      paging.ties().ifPresent(this::add);
    }
    new QueryOptionsCheck(selection, connection).run().forEach(this::add);
    return hasRows(selection.sql().unordered(), connection);
  }

  private void checkIsolation(Relation relation, boolean policiesApply) {
    Set<String> tenants =
        clients.stream().map(Identity::tenant).filter(Objects::nonNull).collect(toSet());
    boolean divided = spec.tenancy().tenantColumn() != null;
    boolean hasTenants = divided || tenantsFromClaims || !tenants.isEmpty();
    if (policiesApply && hasTenants && !spec.tenancy().shared() && strangersSeeRows(relation)) {
      add(
          Finding.Code.RLS_LETS_THROUGH,
          "the policies show rows to a tenant that does not exist",
          readTheTenant());
    }
    boolean causeIsTold =
        findings.values().stream().anyMatch(found -> UNUSED_POLICIES.contains(found.code()));
    if (!policiesApply
        && !divided
        && hasTenants
        && !spec.tenancy().shared()
        && !causeIsTold
        && !confinesItself(relation)) {
      add(
          Finding.Code.TENANTS_SHARE_ROWS,
          "nothing confines a client to its tenant's rows, so the calls of such clients fail",
          "Set \"tenant_column\", or limit it with \"clients\". If every tenant may read these"
              + " rows, set \"shared: true\".");
    }
    clients.stream()
        .filter(client -> !canRead(client) && !tenantsFromClaims)
        .findFirst()
        .ifPresent(
            client ->
                add(
                    Finding.Code.CLIENT_WITHOUT_TENANT,
                    "client \""
                        + client.client()
                        + "\" lacks the tenant or environment that it needs, so its calls fail",
                    "Give the client one, or limit the dataset with \"clients\"."));
  }

  /** A view or a {@code where} can compare with the tenant's setting, as a policy does. */
  private boolean confinesItself(Relation relation) {
    return (relation.view() || spec.subset().where() != null)
        && !asStrangers((selection, tx) -> hasRows(selection.sql().unordered(), tx.connection()))
            .contains(true);
  }

  private boolean strangersSeeRows(Relation relation) {
    Sql everyRow = Sql.of("select from " + relation.name());
    return asStrangers((selection, tx) -> hasRows(everyRow, tx.connection())).contains(true);
  }

  private <T> List<T> asStrangers(ServedDataset.Work<T> work) {
    List<T> results = new ArrayList<>();
    for (Identity stranger : STRANGERS) {
      try {
        results.add(dataset.read(Query.all(stranger), work));
      } catch (PagekeelException e) {
        if (!(e.getCause() instanceof SQLException cause && SqlErrors.isBadValue(cause))) {
          throw e;
        }
      }
    }
    return results;
  }

  private boolean canRead(Identity client) {
    return (spec.tenancy().tenantColumn() == null || client.tenant() != null)
        && (spec.tenancy().environmentColumn() == null || client.environment() != null);
  }

  private static boolean hasRows(Sql select, Connection connection) throws SQLException {
    return select.wrap("", " limit 1").exists(connection);
  }

  private String readTheTenant() {
    return "Have them compare with current_setting('"
        + spec.tenancy().tenantSetting()
        + "'), or name the setting that they read in \"tenant_setting\".";
  }

  private void add(Finding.Code code, String message, String nextStep) {
    add(new Finding(code, spec.name(), message, nextStep));
  }

  /** Adds a finding once, even if several tenants have it. */
  private void add(Finding finding) {
    findings.putIfAbsent(List.of(finding.code(), finding.nextStep()), finding);
  }
}
