package io.pagekeel.internal.activities.tables.group;

import static java.util.Objects.requireNonNull;

import io.pagekeel.internal.activities.engine.group.ChildJob;
import io.pagekeel.internal.activities.engine.group.LargeObjects;
import io.pagekeel.internal.activities.tables.fullschema.SchemaRecord;
import io.pagekeel.internal.activities.tables.fullschema.SourceSchema;
import io.pagekeel.internal.activities.tables.schema.CopyChange;
import io.pagekeel.internal.activities.tables.schema.CopyMigration;
import io.pagekeel.internal.activities.tables.schema.CopyRecord;
import io.pagekeel.internal.activities.tables.schema.CopyTypes;
import io.pagekeel.internal.activities.tables.schema.NewCopy;
import io.pagekeel.internal.activities.tables.write.WithheldColumns;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.ErrorReply;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.contract.SourceTables;
import io.pagekeel.internal.postgres.catalogue.Catalogue;
import io.pagekeel.internal.postgres.catalogue.Column;
import io.pagekeel.internal.postgres.catalogue.Relation;
import io.pagekeel.internal.postgres.database.Sql;
import io.pagekeel.internal.workflows.StartRequest;
import io.pagekeel.internal.workflows.TableMethod;
import io.pagekeel.internal.workflows.TableStatus;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Looks at each table's copy, and chooses what to do with it. It changes nothing. */
final class TableSyncPlanner {
  private final TableGroupJob group;
  private final GroupSettings settings;
  private final String sourceDatabase;
  private final boolean sameDatabase;
  private final CopyTypes types;
  private final @Nullable SourceSchema fullSchema;
  private final @Nullable SchemaRecord schemaRecord;
  private final StartRequest start;
  private final StoredProtections protections;
  private final Map<String, Relation> existing;
  private final Map<String, CopyRecord> records;
  private volatile boolean knewAnyCopy;

  /**
   * What the target and the ledger have for a table.
   *
   * @param record null unless it is about this source and this copy
   */
  private record Copy(@Nullable Relation table, @Nullable CopyRecord record, boolean empty) {}

  /** Takes the schema of every copy, or null. */
  TableSyncPlanner(
      TableGroupJob group,
      SourceTables source,
      StoredProtections protections,
      @Nullable SourceSchema fullSchema,
      @Nullable String schema,
      StartRequest start,
      Set<String> targets,
      boolean sameDatabase) {
    this.sameDatabase = sameDatabase;
    this.group = group;
    this.settings = group.settings();
    this.sourceDatabase = source.server().database();
    this.types = new CopyTypes(source, schema);
    this.start = start;
    this.protections = protections;
    this.fullSchema = fullSchema;
    this.schemaRecord =
        fullSchema == null ? null : SchemaRecord.read(group.ledger(), sourceDatabase);
    this.existing = group.transact(connection -> Catalogue.readAll(connection, targets));
    this.records =
        group.transact(
            connection ->
                group.ledger().ofTables(connection).read(CopyRecord.KIND, CopyRecord.class));
  }

  /** False on a job's first run into this target. */
  boolean knewAnyCopy() {
    return knewAnyCopy;
  }

  TableSyncPlan outline(SourceTables.Table table, TableStatus.Member member) {
    if (table.problem() != null) {
      return TableSyncPlan.failed(table, member, new ErrorReply(table.problem()).toException());
    }
    Optional<PagekeelException> lostRule = protections.lostBy(table);
    if (lostRule.isPresent()) {
      return TableSyncPlan.failed(table, member, lostRule.get());
    }
    if (settings.mode() == GroupSettings.Mode.RECONCILE) {
      return new TableSyncPlan(
          table,
          member,
          List.of(TableMethod.COMPARE),
          CopyChange.NONE,
          null,
          null,
          null,
          false,
          false,
          null);
    }
    try {
      return group.transact(
          group.onAllRowsOf(member.target(), connection -> outline(connection, table, member)));
    } catch (PagekeelException e) {
      if (!ChildJob.concernsOneChild(e)) {
        throw e;
      }
      return TableSyncPlan.failed(table, member, e);
    }
  }

  private TableSyncPlan outline(
      Connection connection, SourceTables.Table table, TableStatus.Member member)
      throws SQLException {
    Copy copy = find(connection, member);
    CopyRecord record = copy.record();

    if (!sameDatabase) {
      LargeObjects.refuse(table);
    }
    boolean known =
        (record != null && record.owned())
            || (schemaRecord != null
                && copy.table() != null
                && schemaRecord.ownsRows(copy.table()));
    if (known) {
      knewAnyCopy = true;
    }
    if (settings.mirrors() && !known && !copy.empty() && !settings.adopts()) {
      throw foreignRows(connection, member);
    }
    if (settings.mirrors() && fullSchema == null && !known && copy.table() != null) {
      WithheldColumns.refuseValues(
          connection,
          copy.table(),
          table.withheld().keySet().stream().sorted().toList(),
          Sql.of("true"));
    }
    CopyChange change;
    try {
      change = change(connection, table, member, copy);
    } catch (PagekeelException e) {
      return new TableSyncPlan(
          table, member, List.of(), CopyChange.NONE, record, null, null, copy.empty(), known, e);
    }
    CopyRecord.Synced last = record == null ? null : record.synced();
    boolean wasEmptied =
        copy.empty()
            && (last == null
                || last.copy().contents() == null
                || last.copy().contents().rows() > 0);
    boolean mayDiffer = record == null || wasEmptied || change.needsComparison();
    String comparedAt = mayDiffer ? null : requireNonNull(record).comparedAt();
    boolean buildsOnLast =
        settings.mirrors()
            ? !isDue(comparedAt)
            : settings.readsChanges() && table.stamped() && comparedAt != null && !start.full();
    CopyRecord.Synced synced = buildsOnLast ? last : null;
    boolean owned = known || copy.empty() || settings.mirrors();
    return new TableSyncPlan(
        table,
        member,
        List.of(method(table, copy, synced)),
        change,
        record,
        comparedAt,
        synced,
        copy.empty(),
        owned,
        null);
  }

  private Copy find(Connection connection, TableStatus.Member member) throws SQLException {
    Relation table = existing.get(member.target());
    if (table == null) {
      return new Copy(null, null, /* empty= */ true);
    }

    boolean empty = !Sql.of("select from " + table.name() + " limit 1").exists(connection);
    CopyRecord record = records.get(member.target());
    boolean isAboutIt =
        record != null && record.isAbout(sourceDatabase, member.table(), table.oid());
    return new Copy(table, isAboutIt ? record : null, empty);
  }

  private PagekeelException foreignRows(Connection connection, TableStatus.Member member)
      throws SQLException {
    long there = Sql.of("select count(*) from " + member.target()).number(connection);
    long inSource = group.source().member(member.dataset()).count();
    return ErrorCode.TARGET_NOT_EMPTY.error(
        "the target %s holds %d rows that this mirror did not write, and the source has %d"
            .formatted(member.target(), there, inSource),
        "Check that the source and the target are not swapped. To overwrite those rows and delete"
            + " the ones that the source lacks, add --adopt to sync, or \"adopt: true\" to the"
            + " job.");
  }

  private CopyChange change(
      Connection connection, SourceTables.Table table, TableStatus.Member member, Copy copy)
      throws SQLException {
    Relation target = copy.table();
    if (target == null) {
      return fullSchema == null
          ? NewCopy.of(connection, types, table, member.target())
          : CopyChange.of(
              new CopyChange.Dumped(fullSchema.creation(table), /* awaitsKey= */ false));
    }
    if (table.hasHeirs() && target.kind() == 'r' && target.hasChildren()) {
      throw ErrorCode.TARGET_MISMATCH.error(
          member.table()
              + " and its copy both have children by inheritance, and the copy's own rows cannot be"
              + " compared apart from theirs",
          "Leave it out with \"except\" (--except), or detach the copy's children with ALTER TABLE"
              + " ... NO INHERIT.");
    }
    if (fullSchema != null) {
      Set<String> key = Set.copyOf(table.key());
      boolean hasKey =
          key.isEmpty()
              || target.uniqueKeys().stream()
                  .anyMatch(own -> key.equals(Set.copyOf(own.columns())));
      return CopyChange.of(new CopyChange.Dumped(null, !hasKey));
    }
    CopyMigration.Rules rules =
        new CopyMigration.Rules(settings.mirrors(), settings.mirrors() || settings.replaces());
    CopyChange change =
        new CopyMigration(connection, types, table, target, copy.record(), rules).change();
    List<String> staleAndWithheld =
        target.columns().stream()
            .filter(column -> change.dropped().contains(column.number()))
            .map(Column::name)
            .filter(table.withheld()::containsKey)
            .toList();
    WithheldColumns.refuseValues(connection, target, staleAndWithheld, Sql.of("true"));
    if (settings.schemaChanges() == GroupSettings.SchemaChanges.STOP && !change.steps().isEmpty()) {
      throw ErrorCode.TARGET_MISMATCH.error(
          "the target "
              + target.name()
              + " no longer fits the source, and the job has \"schema_changes: stop\"",
          "Run: " + change.script() + " then run the job again.");
    }
    return change;
  }

  private TableMethod method(
      SourceTables.Table table, Copy copy, CopyRecord.@Nullable Synced synced) {
    if (table.key().isEmpty() || table.materialized() || settings.replaces()) {
      return TableMethod.REPLACE;
    }
    if (settings.mirrors() && synced == null && !copy.empty()) {
      return TableMethod.COMPARE;
    }
    if (table.stamped() && settings.readsChanges()) {
      return TableMethod.INCREMENTAL;
    }
    return synced == null ? TableMethod.LOAD : TableMethod.CHANGES;
  }

  private boolean isDue(@Nullable String comparedAt) {
    if (comparedAt == null || start.full()) {
      return true;
    }
    Duration age = Duration.between(Instant.parse(comparedAt), Instant.now());
    // A time in the future was taken before a clock was set back.
    return age.isNegative() || age.compareTo(settings.compareEvery()) >= 0;
  }
}
