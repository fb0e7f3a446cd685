package io.pagekeel.internal.activities.iceberg.catalog;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.Transaction;

/** Knows the current version of each table, and swaps it for another atomically. */
public interface LakeCatalog extends AutoCloseable {
  /** Empty if there is no such table. */
  Optional<TableOperations> load(TablePlace table);

  /** The table appears when the transaction commits. */
  Transaction create(TablePlace table, Schema schema, Map<String, String> properties);

  /** Lets readers find the latest commit, if a crash has come between the two. */
  default void announce(TablePlace table) {}

  /** The texts that no message may quote. */
  default List<String> secrets() {
    return List.of();
  }

  @Override
  default void close() {}
}
