package io.pagekeel.internal.activities.tables.write;

import io.pagekeel.internal.contract.TableLayout;
import io.pagekeel.internal.postgres.catalogue.Relation;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * How a row that arrives is matched with the one that the target has for it.
 *
 * @param columns the source's key, with any tenancy columns that a unique index has beside it;
 *     empty if rows are not matched
 * @param byConflict whether a unique index that {@code ON CONFLICT} could use keeps a key from
 *     being added twice
 * @param mayMerge whether two rows that the source tells apart may match each other
 */
public record RowMatching(List<String> columns, boolean byConflict, boolean mayMerge) {
  private static final RowMatching NONE = new RowMatching(List.of(), false, false);

  /** Before 15, a row that moves to another partition counts as deleted for foreign keys. */
  private static final int MOVES_ROWS_SAFELY = 15;

  /**
   * Takes whether rows must stay in place although no index has the source's key, as they must when
   * a foreign key points to them.
   */
  static RowMatching of(
      TableLayout layout,
      Relation table,
      TableTraits traits,
      boolean keepsRows,
      int serverVersion) {
    if (!layout.servesKey()) {
      return keepsRows ? byTargetsKey(layout, table, traits) : NONE;
    }

    List<String> owners = layout.tenancyColumns();
    boolean mayMerge =
        layout.columns().stream()
            .filter(source -> layout.key().contains(source.name()))
            .anyMatch(
                source ->
                    table
                        .exactColumn(source.name())
                        .filter(own -> !TypeCompatibility.keepsApart(own, source))
                        .isPresent());
    Optional<List<String>> unique = uniqueIndex(layout.key(), owners, traits);
    if (unique.isPresent()) {
      return new RowMatching(unique.get(), canArbitrate(unique.get(), traits), mayMerge);
    }

    // A unique index of a partitioned table must have the partition key too.
    List<String> allowed = Stream.concat(owners.stream(), traits.partitionKey().stream()).toList();
    Optional<List<String>> wider = uniqueIndex(layout.key(), allowed, traits);
    boolean mayMove =
        traits.partitionKey().isEmpty()
            || !traits.referenced()
            || serverVersion >= MOVES_ROWS_SAFELY;
    if (!mayMove || (wider.isEmpty() && !keepsRows)) {
      return NONE;
    }
    List<String> sharedBy = owners.stream().filter(wider.orElse(layout.names())::contains).toList();
    return new RowMatching(
        Stream.concat(layout.key().stream(), sharedBy.stream()).distinct().toList(),
        false,
        mayMerge);
  }

  private static Optional<List<String>> uniqueIndex(
      List<String> key, List<String> allowedBeside, TableTraits traits) {
    return traits.indexes().stream()
        .filter(TableTraits.Index::unique)
        .map(TableTraits.Index::columns)
        .filter(columns -> columns.containsAll(key) && !columns.contains(""))
        .filter(
            columns ->
                columns.stream()
                    .allMatch(name -> key.contains(name) || allowedBeside.contains(name)))
        .findFirst();
  }

  /** The source promises nothing about these columns, so two of its rows may share them. */
  private static RowMatching byTargetsKey(TableLayout layout, Relation table, TableTraits traits) {
    return table.uniqueKeys().stream()
        .map(Relation.UniqueKey::columns)
        .filter(layout.names()::containsAll)
        .findFirst()
        .map(columns -> new RowMatching(columns, canArbitrate(columns, traits), true))
        .orElse(NONE);
  }

  /** {@code ON CONFLICT} takes every unique index of these columns, and no table with rules. */
  private static boolean canArbitrate(List<String> columns, TableTraits traits) {
    return !traits.rules()
        && traits.indexes().stream()
            .filter(
                index -> index.unique() && Set.copyOf(index.columns()).equals(Set.copyOf(columns)))
            .allMatch(index -> index.immediate() && index.usual());
  }

  public boolean exists() {
    return !columns.isEmpty();
  }
}
