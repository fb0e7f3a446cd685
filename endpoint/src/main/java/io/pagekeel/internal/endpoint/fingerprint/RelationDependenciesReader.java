package io.pagekeel.internal.endpoint.fingerprint;

import io.pagekeel.internal.contract.Digests;
import io.pagekeel.internal.postgres.catalogue.Relation;
import io.pagekeel.internal.postgres.database.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Reads a {@link RelationDependencies}. It leaves out whatever changes while the rows stay the
 * same.
 */
final class RelationDependenciesReader {
  private static final String POLICIES =
      """
      select oid, polpermissive, pg_get_expr(polqual, polrelid)
      from pg_policy
      where polrelid = ?::oid and polcmd in ('r', '*') and polqual is not null and exists (
        select from unnest(polroles) grantee
        where case grantee when 0 then true else pg_has_role(?::oid, grantee, 'usage') end)
      """;

  // The views and functions that a relation and its policies lead to. A body that is a string hides
  // what it calls in turn.
  private static final String DEFINITIONS =
      """
      with recursive used(class, oid) as (
          select 'pg_class'::regclass::oid, ?::oid
          union select 'pg_policy'::regclass::oid, unnest(?::oid[])
        union select 'pg_proc'::regclass::oid, unnest(?::oid[])
        union
          select d.refclassid, d.refobjid
          from used u
          left join pg_rewrite r on u.class = 'pg_class'::regclass and r.ev_class = u.oid
            and r.ev_type = '1' and (select relkind from pg_class where oid = u.oid) = 'v'
          join pg_depend d on d.objid = coalesce(r.oid, u.oid)
            and d.classid = case when r.oid is null then u.class else 'pg_rewrite'::regclass::oid end
          where (r.oid is not null or u.class <> 'pg_class'::regclass)
            and d.refclassid in ('pg_class'::regclass, 'pg_proc'::regclass))
      select 'view', c.oid, c.oid::regclass::text, pg_get_viewdef(c.oid), false
      from used u join pg_class c on u.class = 'pg_class'::regclass and c.oid = u.oid and c.relkind = 'v'
      union all
      select 'function', p.oid, p.oid::regprocedure::text,
        concat(p.prosrc, pg_get_function_sqlbody(p.oid), p.prosecdef, p.proconfig),
        coalesce(p.probin ~ 'dblink', false)
      from used u join pg_proc p on u.class = 'pg_proc'::regclass and p.oid = u.oid
      order by 1, 3
      """;

  private static final String FOREIGN =
      """
      select concat(
        array(select o from unnest(t.ftoptions || s.srvoptions) o
              where o ~ '^(schema_name|table_name|filename|program|host|hostaddr|port|dbname|service)=' order by 1),
        array(select attfdwoptions::text from pg_attribute
              where attrelid = t.ftrelid and attfdwoptions is not null order by attnum))
      from pg_foreign_table t join pg_foreign_server s on s.oid = t.ftserver
      where t.ftrelid = ?::oid
      """;

  // A trigger that fires on a replica stamps rows by this server's clock.
  private static final String WRITTEN_ELSEWHERE =
      """
      with recursive tree(oid) as (
          select unnest(?::oid[])
        union
          select inhrelid from pg_inherits join tree on inhparent = tree.oid)
      select format('%s.%I', c.relnamespace::regnamespace, c.relname) || case c.relkind
          when 'f' then ' is a foreign table'
          when 'm' then ' is a materialized view'
          else ' is filled by a subscription' end,
        c.relkind = 'f'
      from tree join pg_class c using (oid)
      where c.relkind in ('f', 'm') or (
        exists (select from pg_subscription_rel where srrelid = c.oid)
        and not exists (select from pg_trigger where tgrelid = c.oid and tgenabled in ('A', 'R')))
      order by 2 desc, 1
      """;

  private static final String MEMBERSHIPS =
      """
      select coalesce(string_agg(rolname, ',' order by rolname), '') from pg_roles
      where rolname <> current_user and pg_has_role(oid, 'member')
      """;

  private static final Pattern READS_CLOCK =
      Pattern.compile(
          "(?i)\\b(now|today|yesterday|tomorrow|current_(date|time|timestamp)|localtime(stamp)?|transaction_timestamp)\\b|\\bage\\s*\\(");
  private static final Pattern READS_SETTING =
      Pattern.compile("(?i)current_setting\\s*\\(\\s*'(\\w+\\.[\\w.]+)'");
  private static final Pattern ASKS_MEMBERSHIP =
      Pattern.compile(
          "(?i)pg_has_role\\s*\\(\\s*((current_user|current_role|session_user|user)\\b)?");
  private static final Pattern ASKS_ROLE =
      Pattern.compile(
          "(?i)\\b(current_user|current_role|session_user|getpgusername)\\b|(?-i:\\bUSER\\b)");

  private final Connection connection;
  private final Relation relation;
  private final Set<String> callerSettings;

  private final Map<String, String> aspects = new TreeMap<>();
  private final Set<Long> relations = new TreeSet<>();
  private final Set<Long> tables = new TreeSet<>();
  private final List<Long> functions = new ArrayList<>();
  private final List<Long> policies = new ArrayList<>();
  private final Set<String> settings = new TreeSet<>();
  private final List<String> emptySettings = new ArrayList<>();
  private final List<String> callerSettingsRead = new ArrayList<>();
  private final StringBuilder expressions = new StringBuilder();
  private boolean dependsOnRole;
  private boolean remote;
  private @Nullable String unseenChanges;
  private boolean policiesApply;
  private boolean policiesBypassed;
  private @Nullable String hiddenTable;
  private @Nullable String filteredTable;

  private record Policy(long oid, boolean permissive, String condition) {}

  private record Definition(String kind, long oid, String name, String text, boolean dblink) {}

  private RelationDependenciesReader(
      Connection connection, Relation relation, Set<String> callerSettings) {
    this.connection = connection;
    this.relation = relation;
    this.callerSettings = callerSettings;
  }

  /**
   * {@code callerSettings} are those that tell policies who calls, in lower case. Their values
   * belong to the scope, so they are left out here.
   */
  static RelationDependencies read(
      Connection connection,
      Relation relation,
      Set<String> callerSettings,
      @Nullable RowFilter filter)
      throws SQLException {
    if (!relation.view() && !relation.rowSecurity() && filter == null) {
      return new RelationDependenciesReader(connection, relation, callerSettings).read(null);
    }
    Savepoint before = connection.setSavepoint();
    // Every name is then spelled in full, whatever the role's own search path.
    Sql.of("set local search_path = pg_catalog").run(connection);
    RelationDependencies dependencies =
        new RelationDependenciesReader(connection, relation, callerSettings).read(filter);
    connection.rollback(before);
    return dependencies;
  }

  private RelationDependencies read(@Nullable RowFilter filter) throws SQLException {
    addAspect("the relation that is named " + relation.name(), identity());
    if (relation.view() || relation.rowSecurity()) {
      for (UnderlyingRelation part : UnderlyingRelation.of(connection, relation)) {
        policiesBypassed |= PolicyBypass.of(part).isPresent();
        if (part.storedIn() == null) {
          readPart(part);
        }
      }
    } else {
      readTable(relation.oid(), relation.name(), relation.kind(), List.of());
    }
    if (filter != null) {
      expressions.append(filter.expression().text()).append('\n');
    }
    if (relation.view() || !policies.isEmpty() || filter != null) {
      readDefinitions(filter == null ? List.of() : filter.functions());
      readSettings();
      readRole();
    }
    readWriters();
    return new RelationDependencies(
        aspects,
        List.copyOf(relations),
        List.copyOf(tables),
        functions,
        List.copyOf(settings),
        dependsOnRole,
        remote,
        READS_CLOCK.matcher(expressions).find(),
        unseenChanges,
        new RelationDependencies.Policies(
            policiesApply,
            policiesBypassed,
            hiddenTable,
            filteredTable,
            emptySettings,
            callerSettingsRead));
  }

  private void readPart(UnderlyingRelation part) throws SQLException {
    relations.add(part.oid());
    dependsOnRole |= part.rowSecurity();
    if (part.kind() == 'v') {
      return;
    }
    List<String> conditions = part.policiesApply() ? conditions(part) : List.of();
    readTable(part.oid(), part.name(), part.kind(), conditions);
    policiesApply |= part.policiesApply();
    if (!conditions.isEmpty()) {
      filteredTable = part.name();
    }
    if (part.policiesApply() && !part.hasPolicyForRole()) {
      hiddenTable = part.name();
    }
  }

  private void readTable(long oid, String name, char kind, List<String> rowSecurity)
      throws SQLException {
    relations.add(oid);
    tables.add(oid);
    addAspect("the relation that is named " + name, oid);
    addAspect("the row security of " + name, rowSecurity);
    if (kind == 'f') {
      addAspect(
          "what the foreign table " + name + " points to",
          Sql.of(FOREIGN, Long.toString(oid)).text(connection));
    }
  }

  /** What a row must pass. It is empty where the policies let every row through. */
  private List<String> conditions(UnderlyingRelation table) throws SQLException {
    List<Policy> found =
        Sql.of(POLICIES, Long.toString(table.oid()), Long.toString(table.roleOid()))
            .list(
                connection, row -> new Policy(row.getLong(1), row.getBoolean(2), row.getString(3)));
    boolean permitsAll =
        found.stream().anyMatch(policy -> policy.permissive() && policy.condition().equals("true"));
    Set<String> conditions = new TreeSet<>();
    if (!table.hasPolicyForRole()) {
      conditions.add("no row");
    }
    for (Policy policy : found) {
      boolean decides = policy.permissive() ? !permitsAll : !policy.condition().equals("true");
      if (decides) {
        policies.add(policy.oid());
        conditions.add((policy.permissive() ? "or " : "and ") + policy.condition());
        expressions.append(policy.condition()).append('\n');
      }
    }
    return List.copyOf(conditions);
  }

  /**
   * Reads the definitions of views and functions, with those that the dataset's {@code where} has
   * {@code called}.
   */
  private void readDefinitions(List<Long> called) throws SQLException {
    List<Definition> definitions =
        Sql.of(DEFINITIONS, Long.toString(relation.oid()), Sql.array(policies), Sql.array(called))
            .list(
                connection,
                row ->
                    new Definition(
                        row.getString(1),
                        row.getLong(2),
                        row.getString(3),
                        row.getString(4),
                        row.getBoolean(5)));
    for (Definition definition : definitions) {
      addAspect(
          "the definition of the " + definition.kind() + " " + definition.name(),
          definition.text());
      expressions.append(definition.text()).append('\n');
      if (definition.kind().equals("view")) {
        relations.add(definition.oid());
      } else {
        functions.add(definition.oid());
      }
      if (definition.dblink()) {
        unseenChanges = relation.name() + " reads another database through dblink";
      }
    }
  }

  private void readSettings() throws SQLException {
    READS_SETTING
        .matcher(expressions)
        .results()
        .forEach(found -> settings.add(found.group(1).toLowerCase(Locale.ROOT)));
    settings.stream().filter(callerSettings::contains).forEach(callerSettingsRead::add);
    settings.removeAll(callerSettings);
    for (String name : settings) {
      String value = Sql.of("select coalesce(current_setting(?, true), '')", name).text(connection);
      addAspect("the setting " + name, value);
      if (value.isEmpty()) {
        emptySettings.add(name);
      }
    }
  }

  /**
   * Records the role only if a policy or a view asks who it is. Otherwise another role sees the
   * same rows.
   */
  private void readRole() throws SQLException {
    Matcher membership = ASKS_MEMBERSHIP.matcher(expressions);
    if (membership.find()) {
      dependsOnRole = true;
      addAspect(
          "the roles that the connected role is a member of", Sql.of(MEMBERSHIPS).text(connection));
    }
    if (ASKS_ROLE.matcher(membership.replaceAll("")).find()) {
      dependsOnRole = true;
      addAspect(
          "the role, which a policy or a view asks for by name",
          Sql.of("select current_user").text(connection));
    }
  }

  private void readWriters() throws SQLException {
    Optional<Map.Entry<String, Boolean>> first =
        Sql.of(WRITTEN_ELSEWHERE, Sql.array(tables))
            .listWithGenericPlan(connection, row -> Map.entry(row.getString(1), row.getBoolean(2)))
            .stream()
            .findFirst();
    if (first.isPresent()) {
      unseenChanges = first.get().getKey();
      remote = first.get().getValue();
    }
  }

  /** A table that is reached twice, with two roles' rights, has both values in its aspect. */
  private void addAspect(String aspect, Object value) {
    aspects.merge(
        aspect,
        Digests.id(value),
        (one, other) -> one.equals(other) ? one : Digests.id(one, other));
  }

  private Object identity() {
    if (relation.view()) {
      return "a view";
    }
    return relation.only() ? Relation.ONLY + relation.oid() : relation.oid();
  }
}
