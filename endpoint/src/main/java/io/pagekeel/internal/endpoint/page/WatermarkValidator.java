package io.pagekeel.internal.endpoint.page;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Comparators;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.Key;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.contract.SourceBaseline;
import io.pagekeel.internal.contract.SourceFingerprint;
import io.pagekeel.internal.contract.TableLayout;
import io.pagekeel.internal.endpoint.cursor.KeyEncryption;
import io.pagekeel.internal.endpoint.dataset.ChangedAtValues;
import io.pagekeel.internal.endpoint.dataset.Dataset;
import io.pagekeel.internal.endpoint.dataset.DatasetSpec;
import io.pagekeel.internal.endpoint.dataset.Selection;
import io.pagekeel.internal.endpoint.fingerprint.RowFilter;
import io.pagekeel.internal.endpoint.keys.KeyRing;
import io.pagekeel.internal.postgres.catalogue.Column;
import io.pagekeel.internal.postgres.catalogue.Heap;
import io.pagekeel.internal.postgres.catalogue.Servers;
import io.pagekeel.internal.postgres.catalogue.Snapshot;
import io.pagekeel.internal.postgres.catalogue.XminHorizon;
import io.pagekeel.internal.postgres.database.Sql;
import io.pagekeel.internal.postgres.keyset.Condition;
import io.pagekeel.internal.postgres.keyset.Expression;
import io.pagekeel.internal.postgres.keyset.KeysetSql;
import io.pagekeel.internal.postgres.keyset.Operator;
import io.pagekeel.internal.postgres.keyset.SortColumn;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Checks that a source was not restored, replaced or refilled since an incremental pass, so that
 * the next may read just the rows with a later stamp.
 */
record WatermarkValidator(Selection selection, KeyRing keys, Connection connection) {
  private static final String LABELS =
      """
      select e.oid, md5(e.enumlabel) from pg_enum e join pg_type t on t.oid = e.enumtypid
      where t.oid = any(?::oid[]) or t.typarray = any(?::oid[])
      """;

  /** The source now, for a pass that reads the changes from before {@code committedBefore}. */
  SourceBaseline baseline(String committedBefore) throws SQLException {
    Map<String, Long> files = new TreeMap<>();
    heaps().forEach(heap -> files.put(Long.toString(heap.oid()), heap.file()));
    return new SourceBaseline(
        selection.pin(),
        Servers.walPosition(connection).orElse(null),
        Snapshot.now(connection).text(),
        files,
        labels(),
        newest(stamps().leastFrom(committedBefore)).orElse(null),
        SourceClock.read(connection),
        XminHorizon.now(connection).xid());
  }

  /**
   * Throws {@code source_changed} with the reason, unless every change since {@code watermark} has
   * a later stamp.
   *
   * @param earlier null for a watermark that has none, which is taken on trust
   */
  void require(@Nullable SourceBaseline earlier, String watermark) throws SQLException {
    String unseen = selection.description().dependencies().unseenChanges();
    if (unseen != null) {
      throw broken(unseen + ", whose changes may arrive with an older stamp");
    }
    RowFilter filter = selection.description().filter();
    if (filter != null && filter.where().unsteady() != null) {
      throw broken("\"where\" is not immutable, so a row may come to pass it without a new stamp");
    }
    if (earlier == null) {
      if (selection.pin().respelled()) {
        throw broken(
            "earlier passes spelled money in the source's locale, which a sink may have misread");
      }
      return;
    }

    List<String> changes = selection.pin().changesSince(earlier.pin());
    if (!changes.isEmpty()) {
      throw replaced("the source has changed since the last pass: " + String.join("; ", changes));
    }
    if (selection.pin().reattachedSince(earlier.pin())) {
      throw replaced("since the last pass began, " + SourceFingerprint.REATTACHED);
    }
    if (logWentBack(earlier) || newestRowWentBack(earlier)) {
      throw replaced("the source seems to have been put back to a state before the last pass");
    }
    if (clockWentBack(earlier)) {
      throw broken(
          "the source's clock was set back since the last pass, by more than the dataset's"
              + " changed_at_margin");
    }
    if (mayHaveNewUnstampedRows(earlier)) {
      throw broken(
          "rows with NULL in "
              + Sql.identifier(selection.dataset().changedAt().name())
              + " may have been written since the last pass; to prevent that, stamp every row");
    }
    for (Heap heap : heaps()) {
      if (gainedOldRows(heap, earlier, watermark)) {
        throw replaced(
            heap.name()
                + " was attached or filled anew since the last pass, with rows that have older"
                + " stamps");
      }
    }
    Map<String, String> labels = labels();
    if (earlier.labels().entrySet().stream()
        .anyMatch(
            old -> !labels.getOrDefault(old.getKey(), old.getValue()).equals(old.getValue()))) {
      throw broken("a label of an enum was renamed, which moves no stamp");
    }
  }

  /**
   * Whether the source's clock was set back. It also finds that once the clock has passed the
   * watermark again.
   */
  private boolean clockWentBack(SourceBaseline earlier) throws SQLException {
    if (earlier.clocks() == null) {
      return false;
    }
    Duration margin = requireNonNull(selection.dataset().spec().changes()).margin();
    Duration tolerated = Comparators.max(margin, DatasetSpec.Changes.USUAL_MARGIN);
    return SourceClock.read(connection).lostSince(earlier.clocks()).compareTo(tolerated) > 0;
  }

  /**
   * Whether a row may have been written with NULL as its stamp, which no window of stamps selects.
   * A view does not show when a row was written, so there any such row counts.
   */
  private boolean mayHaveNewUnstampedRows(SourceBaseline earlier) throws SQLException {
    Dataset dataset = selection.dataset();
    if (!dataset.changedAt().nullable()) {
      return false;
    }
    Long horizon = earlier.horizon();
    boolean showsXmin =
        dataset.relation().hasSystemColumns()
            && Sql.of("select where has_table_privilege(?, 'select')", dataset.relation().name())
                .exists(connection);
    Expression where = dataset.spec().subset().where();
    return Sql.format(
            "select from %s t where %s is null and %s and %s and %s limit 1",
            table(),
            dataset.changedAt().expression(),
            Condition.all(inScope()),
            where == null ? "true" : where.sql(),
            showsXmin && horizon != null ? new XminHorizon(horizon).writtenSince() : "true")
        .exists(connection);
  }

  /**
   * Whether the WAL position went back. A restored copy of the data folder shows only in this,
   * since it keeps its timeline.
   */
  private boolean logWentBack(SourceBaseline earlier) throws SQLException {
    Optional<String> now = Servers.walPosition(connection);
    if (!wasRestarted(earlier) || earlier.walPosition() == null || now.isEmpty()) {
      return false;
    }
    return Sql.of("select where ?::pg_lsn < ?::pg_lsn", now.get(), earlier.walPosition())
        .exists(connection);
  }

  /**
   * Whether the row that had changed last shows a restore, which undoes that change. Its absence
   * alone proves nothing, since anyone may delete it.
   */
  private boolean newestRowWentBack(SourceBaseline earlier) throws SQLException {
    if (earlier.newest() == null) {
      return false;
    }
    SourceBaseline.Row newest = revealed(earlier.newest());
    Column stamp = selection.dataset().changedAt();
    Sql stamps =
        new KeysetSql(
                table(),
                ascending(selection.dataset().key()),
                List.of(),
                List.of(newest.key()),
                null)
            .unordered(List.of(stamp));
    Optional<Boolean> older =
        Sql.format("select at < %s from (%s) w (at)", stamp.value(newest.changedAt()), stamps)
            .first(connection, row -> row.getBoolean(1));
    return older.orElse(wasRestarted(earlier));
  }

  private boolean gainedOldRows(Heap heap, SourceBaseline earlier, String watermark)
      throws SQLException {
    Long file = earlier.files().get(Long.toString(heap.oid()));
    if (heap.blocks() == 0 || (file != null && file == heap.file())) {
      return false;
    }
    if (file != null && !heap.wasEmptiedSince(new Snapshot(earlier.snapshot()), connection)) {
      return false;
    }
    // A view does not show which partition a row is in, so there any old row counts.
    boolean canSingleOut = heap.rootReadable() && !selection.dataset().relation().view();
    if (file == null && !canSingleOut && heap.bornAttached()) {
      return false;
    }
    Column stamp = selection.dataset().changedAt();
    return Sql.format(
            "select from %s t where %s and %s and (%s < %s or %s is null) limit 1",
            table(),
            canSingleOut ? heap.ownRows() : "true",
            Condition.all(inScope()),
            stamp.expression(),
            stamp.value(stamps().leastFrom(watermark)),
            stamp.expression())
        .exists(connection);
  }

  private Optional<SourceBaseline.Row> newest(String committedBefore) throws SQLException {
    List<Column> key = selection.dataset().key();
    Column stamp = selection.dataset().changedAt();
    if (key.isEmpty() || key.contains(stamp) || key.stream().anyMatch(Column::ambiguousText)) {
      return Optional.empty();
    }
    List<Column> sorted = Stream.concat(Stream.of(stamp), key.stream()).toList();
    List<Condition> conditions = new ArrayList<>(inScope());
    conditions.add(new Condition(stamp, Operator.LESS, List.of(committedBefore)));
    KeysetSql byStamp = new KeysetSql(table(), ascending(sorted), conditions);
    return byStamp.key(connection, byStamp.lastKey()).map(this::concealed);
  }

  /**
   * The baseline's row for a stamp followed by a key. If they must be encrypted, both go into the
   * row's key.
   */
  private SourceBaseline.Row concealed(Key stampAndKey) {
    if (encryption().dataset().sortsByUnservedColumn()) {
      return new SourceBaseline.Row(encryption().conceal(stampAndKey), "");
    }
    return row(stampAndKey);
  }

  private SourceBaseline.Row revealed(SourceBaseline.Row row) {
    return row.changedAt().isEmpty() ? row(encryption().reveal(row.key())) : row;
  }

  private static SourceBaseline.Row row(Key stampAndKey) {
    List<@Nullable String> values = stampAndKey.values();
    return new SourceBaseline.Row(
        new Key(values.subList(1, values.size())), requireNonNull(values.get(0)));
  }

  /**
   * An encryption that is the same for all passes, although a first one is sorted by the key and
   * later ones by the stamp too.
   */
  private KeyEncryption encryption() {
    return new KeyEncryption(keys, selection.dataset().sortedByStamp());
  }

  private Map<String, String> labels() throws SQLException {
    String types =
        Sql.array(
            selection.dataset().columns().stream().map(column -> column.base().oid()).toList());
    Map<String, String> labels = new TreeMap<>();
    Sql.of(LABELS, types, types)
        .list(connection, row -> Map.entry(row.getString(1), row.getString(2).substring(0, 8)))
        .forEach(label -> labels.put(label.getKey(), label.getValue()));
    return labels;
  }

  /** The tenant and the filters, without the pass's window. */
  private List<Condition> inScope() {
    TableLayout layout = selection.scope().layout();
    return selection
        .sql()
        .conditions()
        .subList(0, layout.tenancy().size() + layout.filters().size());
  }

  private List<Heap> heaps() throws SQLException {
    return Heap.of(connection, selection.description().dependencies().tables());
  }

  private ChangedAtValues stamps() {
    return new ChangedAtValues(selection.dataset(), connection);
  }

  private String table() {
    return selection.dataset().relation().from();
  }

  private static List<SortColumn> ascending(List<Column> columns) {
    return columns.stream().map(SortColumn::ascending).toList();
  }

  private static PagekeelException broken(String reason) {
    return ErrorCode.SOURCE_CHANGED.error(reason, "Read every row again, with --full.");
  }

  private static PagekeelException replaced(String reason) {
    return broken(reason + SourceFingerprint.LOST_ROWS);
  }

  private boolean wasRestarted(SourceBaseline earlier) {
    return selection.pin().home().server().wasRestartedSince(earlier.pin().home().server());
  }
}
