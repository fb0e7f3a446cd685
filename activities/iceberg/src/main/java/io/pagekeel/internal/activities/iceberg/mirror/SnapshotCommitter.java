package io.pagekeel.internal.activities.iceberg.mirror;

import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Lists;
import com.google.common.collect.Sets;
import io.pagekeel.internal.activities.iceberg.catalog.IcebergErrors;
import io.pagekeel.internal.activities.iceberg.catalog.PinnedOperations;
import io.pagekeel.internal.activities.iceberg.catalog.WithoutBounds;
import io.pagekeel.internal.activities.iceberg.snapshot.DataFileEntries;
import io.pagekeel.internal.activities.iceberg.snapshot.FileList;
import io.pagekeel.internal.activities.iceberg.snapshot.LakeColumn;
import io.pagekeel.internal.contract.ErrorCode;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.OverwriteFiles;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.Transaction;
import org.apache.iceberg.Transactions;

/** Makes a staged list of files the table's current snapshot, once, however many attempts race. */
record SnapshotCommitter(LakeTable table) {
  /** A commit that only expires snapshots may come between, and does not change what was staged. */
  private static final int MAX_ATTEMPTS = 3;

  /**
   * Returns whether that list is the current snapshot's now. It is not if the table has changed
   * since it was staged, or a file is gone.
   */
  boolean commit(String fileList) throws IOException {
    for (int attempt = 1; ; attempt++) {
      Optional<TableVersion> current = table.load();
      if (current.flatMap(TableVersion::fileListName).equals(Optional.of(fileList))) {
        table.catalog().announce(table.place());
        return true;
      }
      Optional<FileList> list =
          FileList.find(table.place(), fileList)
              .filter(
                  found ->
                      found.base().equals(TableVersion.idOf(current))
                          && found.hasAllFiles(table.place()));
      if (list.isEmpty()) {
        return false;
      }

      try {
        commit(list.get(), current);
        return true;
      } catch (RuntimeException e) {
        if (!IcebergErrors.isRace(e) || attempt == MAX_ATTEMPTS) {
          throw e;
        }
      }
    }
  }

  private void commit(FileList list, Optional<TableVersion> current) throws IOException {
    Schema schema = LakeColumn.schemaOf(list.columns());
    List<DataFile> before =
        current.isPresent()
            ? Lists.transform(DataFileEntries.scan(current.get().operations()), FileScanTask::file)
            : List.of();
    Set<String> after =
        list.files().stream()
            .map(file -> table.place().data().resolve(file.name()).toString())
            .collect(toSet());
    List<DataFile> replaced =
        before.stream().filter(file -> !after.contains(file.location())).toList();
    Set<String> added = Sets.difference(after, locationsOf(before));

    Transaction transaction =
        current.isPresent() ? evolve(current.get(), schema, list, replaced) : create(schema);
    transaction
        .updateProperties()
        .set(FileList.NAME_KEY, list.name())
        .set(FileList.LOCATION_KEY, table.toString())
        .commit();

    OverwriteFiles overwrite = transaction.newOverwrite().set(FileList.NAME_KEY, list.name());
    if (list.asOf() != null) {
      overwrite.set(FileList.AS_OF_KEY, list.asOf());
    }
    replaced.forEach(overwrite::deleteFile);
    DataFileEntries.of(table.place(), list, added::contains).values().forEach(overwrite::addFile);
    overwrite.commit();
    transaction.commitTransaction();
  }

  private static Set<String> locationsOf(List<DataFile> files) {
    return files.stream().map(DataFile::location).collect(toSet());
  }

  private Transaction create(Schema schema) {
    Transaction transaction =
        table
            .catalog()
            .create(
                table.place(),
                schema,
                Map.of(
                    TableProperties.FORMAT_VERSION, "2",
                    TableProperties.METADATA_DELETE_AFTER_COMMIT_ENABLED, "true"));
    if (!transaction.table().schema().asStruct().equals(schema.asStruct())) {
      throw ErrorCode.TARGET_MISMATCH.error(
          "the catalogue has given the columns of "
              + table
              + " other ids or types than Iceberg's library does",
          "Use another catalogue, or none.");
    }
    return transaction;
  }

  /** A table that is adopted also loses its partitioning and its order. */
  private Transaction evolve(
      TableVersion current, Schema schema, FileList list, List<DataFile> replaced) {
    TableMetadata base = current.metadata();
    TableMetadata evolved =
        base.updatePartitionSpec(PartitionSpec.builderFor(base.schema()).build())
            .replaceSortOrder(SortOrder.unsorted())
            .updateSchema(schema);
    if (!table.toString().equals(base.property(FileList.LOCATION_KEY, table.toString()))) {
      evolved = evolved.updateLocation(table.toString());
    }
    String filePrefix = table.place().metadata().resolve(FileList.prefixOf(list.pass())).toString();
    return Transactions.newTransaction(
        table.toString(),
        new PinnedOperations(
            current.operations(),
            base,
            evolved,
            filePrefix,
            new WithoutBounds(current.operations().io(), locationsOf(replaced))),
        report -> {});
  }
}
