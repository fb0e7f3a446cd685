package io.pagekeel.internal.activities.tables.schema;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import io.pagekeel.internal.contract.SourceTables;
import io.pagekeel.internal.postgres.catalogue.Column;
import io.pagekeel.internal.postgres.catalogue.Relation;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Which column of a copy stands for which of its source's. */
final class ColumnPairs {
  /** The column of the copy that stands for each of the source's, by the source's name. */
  final Map<String, Column> counterparts = new LinkedHashMap<>();

  /** The columns of the copy whose source column is gone. */
  final Set<Column> stale = new LinkedHashSet<>();

  final SourceTables.Table source;
  final Relation copy;
  final @Nullable CopyRecord record;
  private boolean hasUnfilledColumn;

  ColumnPairs(SourceTables.Table source, Relation copy, @Nullable CopyRecord record) {
    this.source = source;
    this.copy = copy;
    this.record = record;
    pairColumns();
  }

  private void pairColumns() {
    Set<Column> known = new LinkedHashSet<>();
    if (record != null) {
      record.dropped().forEach(number -> byNumber(number).ifPresent(known::add));
      requireNonNullElse(record.leaving(), List.<Integer>of())
          .forEach(number -> byNumber(number).ifPresent(known::add));
      record.columns().forEach(pair -> byNumber(pair.number()).ifPresent(known::add));
    }
    for (SourceTables.Field field : source.columns()) {
      // A column of that name that the job has never filled was added for it by hand.
      Optional<Column> added =
          copy.exactColumn(field.name()).filter(column -> !known.contains(column));
      hasUnfilledColumn |= added.isPresent();
      added
          .or(() -> lastSeen(field).flatMap(pair -> byNumber(pair.number())))
          .ifPresent(own -> counterparts.put(field.name(), own));
    }
    known.stream().filter(column -> !counterparts.containsValue(column)).forEach(stale::add);
  }

  /** Whether the job has never filled one of the counterparts. */
  boolean hasUnfilledColumn() {
    return hasUnfilledColumn;
  }

  /**
   * Within one relation a column keeps its number. A view's, or a remade table's, have only their
   * names.
   */
  Optional<CopyRecord.Pair> lastSeen(SourceTables.Field field) {
    if (record == null) {
      return Optional.empty();
    }
    boolean sameRelation = source.oid() != 0 && record.sourceOid() == source.oid();
    return record.columns().stream()
        .filter(
            pair ->
                sameRelation
                    ? pair.source().number() == field.number()
                    : pair.source().name().equals(field.name()))
        .findAny();
  }

  boolean hasOtherType(SourceTables.Field field) {
    return lastSeen(field)
        .filter(
            was ->
                !CopyTypes.valueIdentity(was.source().type())
                    .equals(CopyTypes.valueIdentity(field.type())))
        .isPresent();
  }

  /** The copy's names for the columns of the source's key. Null if it lacks one. */
  @Nullable Set<String> key() {
    return namesInCopy(source.key(), name -> Optional.ofNullable(counterparts.get(name)));
  }

  /** Likewise for the key that was last seen. Null also if that is not known. */
  @Nullable Set<String> formerKey(CopyRecord last) {
    List<String> key = last.key();
    return key == null
        ? null
        : namesInCopy(key, name -> last.numberOf(name).flatMap(this::byNumber));
  }

  /** Null if the copy lacks one of them. */
  private static @Nullable Set<String> namesInCopy(
      List<String> names, Function<String, Optional<Column>> find) {
    Set<String> found =
        names.stream().map(find).flatMap(Optional::stream).map(Column::name).collect(toSet());
    return found.size() == names.size() ? found : null;
  }

  private Optional<Column> byNumber(int number) {
    return copy.columns().stream().filter(column -> column.number() == number).findAny();
  }
}
