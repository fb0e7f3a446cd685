package io.pagekeel.internal.activities.iceberg.catalog;

import java.util.Map;
import java.util.Optional;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.Transaction;
import org.apache.iceberg.Transactions;

/** No catalogue at all: each table's folder says which version is current. */
public final class FolderCatalog implements LakeCatalog {
  @Override
  public Optional<TableOperations> load(TablePlace table) {
    return Optional.<TableOperations>of(new FolderTableOperations(table))
        .filter(operations -> operations.current() != null);
  }

  @Override
  public Transaction create(TablePlace table, Schema schema, Map<String, String> properties) {
    return Transactions.createTableTransaction(
        table.toString(),
        new FolderTableOperations(table, MetadataVersions.NONE),
        TableMetadata.newTableMetadata(
            schema, PartitionSpec.unpartitioned(), table.toString(), properties));
  }

  @Override
  public void announce(TablePlace table) {
    MetadataVersions versions = new MetadataVersions(table.metadata());
    versions.raiseHint(versions.latest());
  }
}
