package io.pagekeel.internal.activities.tables.fullschema;

import io.pagekeel.internal.activities.tables.ledger.TableLedger;
import io.pagekeel.internal.activities.tables.schema.MigrationFence;
import io.pagekeel.internal.activities.tables.schema.ShortLocks;
import io.pagekeel.internal.activities.tables.write.ForcedRowSecurity;
import io.pagekeel.internal.activities.tables.write.TableDefinition;
import io.pagekeel.internal.contract.Json;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.contract.Schema;
import io.pagekeel.internal.contract.Schema.Definition;
import io.pagekeel.internal.postgres.database.Database;
import io.pagekeel.internal.postgres.database.ServerErrors;
import io.pagekeel.internal.postgres.database.Sql;
import io.pagekeel.internal.postgres.database.SqlErrors;
import io.pagekeel.internal.postgres.dump.SchemaReader;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.postgresql.util.PSQLException;
import org.postgresql.util.ServerErrorMessage;

/** The target's definitions while they are being changed, and how each stands to the source's. */
final class TargetSchema {
  /** Autovacuum gives way to a statement that has waited a second for its lock. */
  private static final Database.Session SESSION =
      new Database.Session(
          Map.of(
              "lock_timeout",
              "1500ms",
              "statement_timeout",
              "0",
              "check_function_bodies",
              "off",
              "maintenance_work_mem",
              "256MB",
              "synchronous_commit",
              "off"),
          List.of());

  /** After these, the statement is not at fault, and the whole step is tried again. */
  private static final String TRANSIENT_STATES = "(08|25|28|40|53|57|58).*|55P03";

  final SourceSchema source;
  final SchemaRecord record;
  final TableLedger ledger;
  final Database database;
  private final MigrationFence fence;
  private final Map<String, String> failures = new ConcurrentHashMap<>();
  private Definitions definitions;
  private String stored;
  private volatile boolean isOutdated;
  private volatile boolean hasChanged;

  /** Takes the target's schema as it was just read. It writes nothing yet. */
  TargetSchema(
      SourceSchema source,
      Database database,
      TableLedger ledger,
      Schema present,
      MigrationFence fence) {
    this.fence = fence;
    this.source = source;
    this.database = database;
    this.ledger = ledger;
    this.record = SchemaRecord.read(ledger, source.database);
    this.stored = Json.write(record);
    this.definitions = new Definitions(present);
  }

  /** As they were when they were last read. */
  Definitions definitions() {
    return definitions;
  }

  /** Reads them again, if a statement has run since. */
  void reread() {
    if (isOutdated) {
      isOutdated = false;
      definitions = new Definitions(SchemaReader.readWithGrants(database));
    }
  }

  /**
   * Reads them again, and records what each was made from, and what each missing one is about to be
   * made from.
   */
  void refresh() {
    reread();
    for (Definition wanted : source.definitions.all()) {
      Optional<Definition> present = definitions.counterpart(wanted);
      if (present.isEmpty() || isCurrent(wanted)) {
        String target = present.map(own -> SchemaRecord.digest(own.create())).orElse(null);
        record
            .objects()
            .put(
                SchemaRecord.key(wanted),
                new SchemaRecord.Made(SchemaRecord.digest(wanted.create()), target, wanted.oid()));
      }
    }
    saveRecord();
  }

  /**
   * Notes that an object was just altered into this definition, however PostgreSQL will spell that.
   */
  void expect(Definition wanted) {
    record
        .objects()
        .put(
            SchemaRecord.key(wanted),
            new SchemaRecord.Made(SchemaRecord.digest(wanted.create()), null, wanted.oid()));
  }

  /**
   * Whether the target has the source's definition. What a table's text says is compared through
   * its properties.
   */
  boolean isCurrent(Definition wanted) {
    Optional<String> present = definitions.counterpart(wanted).map(Definition::create);
    if (present.isEmpty() || wanted.is("TABLE") || present.get().equals(wanted.create())) {
      return present.isPresent();
    }
    SchemaRecord.Made made = record.objects().get(SchemaRecord.key(wanted));
    return made != null
        && made.source().equals(SchemaRecord.digest(wanted.create()))
        && (made.target() == null || made.target().equals(SchemaRecord.digest(present.get())));
  }

  /**
   * Whether one of the target's definitions stands for one that the source has or had, or was made
   * by a mirror without the full schema.
   */
  boolean isOwn(Definition present) {
    if (source.definitions.has(present) || isOfUnreadableTable(present)) {
      return source.definitions.has(present);
    }
    return record.objects().containsKey(SchemaRecord.key(present))
        || present.identity().contains(Renames.ASIDE)
        || (present.is("COMMENT")
            && present.create().endsWith(" IS " + Sql.literal(TableDefinition.OWN_COMMENT) + ";"));
  }

  /** The source's schema lacks such a table, although the source has it. */
  private boolean isOfUnreadableTable(Definition present) {
    List<String> unreadable = source.definitions.schema().unreadable();
    return !unreadable.isEmpty()
        && (present.is("TABLE")
                ? List.of(definitions.table(present).name())
                : definitions.tablesOf(present))
            .stream().anyMatch(unreadable::contains);
  }

  /**
   * Runs statements in a transaction of their own. If they are refused, it keeps the cause for
   * {@code subject}, and returns false.
   */
  boolean attempt(Definition subject, String statements) {
    return attempt(subject, connection -> Sql.runScript(connection, statements));
  }

  boolean attempt(Definition subject, TableLedger.Action action) {
    Optional<String> refusal = refusalOf(action);
    refusal.ifPresentOrElse(
        cause -> failures.put(subject.identity(), cause),
        () -> failures.remove(subject.identity()));
    if (refusal.isEmpty()) {
      isOutdated = true;
      hasChanged = true;
    }
    return refusal.isEmpty();
  }

  /** For work that changes no definition. Empty once it has committed. */
  Optional<String> refusalOf(TableLedger.Action action) {
    try {
      new ShortLocks(database, SESSION)
          .transact(
              ShortLocks.LONGEST_WAIT,
              connection -> {
                fence.check(connection);
                action.run(connection);
                return true;
              });
      return Optional.empty();
    } catch (PagekeelException e) {
      ServerErrorMessage error =
          e.getCause() instanceof PSQLException cause ? cause.getServerErrorMessage() : null;
      if (error == null || SqlErrors.hasState(e, TRANSIENT_STATES)) {
        throw e;
      }
      // An error about a statement's own objects quotes no row.
      boolean isAboutObjects = error.getWhere() == null && SqlErrors.hasState(e, "(0A|3F|42).*");
      return Optional.of(
          isAboutObjects ? String.valueOf(error.getMessage()) : ServerErrors.describe(error));
    }
  }

  Optional<String> failure(Definition subject) {
    return Optional.ofNullable(failures.get(subject.identity()));
  }

  boolean hasChanged() {
    return hasChanged;
  }

  <T> T read(TableLedger.Work<T> work) {
    return database.transact(TableLedger.UNHURRIED, tx -> work.run(tx.connection()));
  }

  boolean hasRows(Schema.Table table) {
    Sql anyRow = Sql.of("select from " + table.name() + " limit 1");
    return read(
        connection ->
            new ForcedRowSecurity(connection, List.of(table.name())).liftedFor(anyRow::exists));
  }

  /** The same action, past the policies of these tables. */
  static TableLedger.Action onAllRowsOf(Collection<String> tables, TableLedger.Action action) {
    return connection ->
        new ForcedRowSecurity(connection, tables)
            .liftedFor(
                own -> {
                  action.run(own);
                  return true;
                });
  }

  /** Runs statements past the policies, triggers and rules of the tables that they write. */
  static TableLedger.Action writing(List<String> tables, String statements) {
    return onAllRowsOf(
        tables,
        connection -> {
          PausedTriggers paused = PausedTriggers.of(connection, tables, tables);
          Sql.runScript(connection, statements);
          paused.resume();
        });
  }

  void saveRecord() {
    String now = Json.write(record);
    if (!now.equals(stored)) {
      database.transact(
          Database.Session.PLAIN,
          tx -> {
            fence.check(tx.connection());
            ledger.records(tx.connection()).set(SchemaRecord.KIND, record);
            return true;
          });
      stored = now;
    }
  }
}
