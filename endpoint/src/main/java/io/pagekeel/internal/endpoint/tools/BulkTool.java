package io.pagekeel.internal.endpoint.tools;

import io.pagekeel.internal.contract.BulkArguments;
import io.pagekeel.internal.contract.BulkTools;
import io.pagekeel.internal.contract.DatasetRequest;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The tools that workers use. The schema of each comes from the records of its arguments. */
enum BulkTool {
  DESCRIBE(
      BulkTools.DESCRIBE,
      BulkArguments.None.class,
      "the scope that a dataset and filters have now."),
  TABLES(
      BulkTools.TABLES,
      BulkArguments.None.class,
      "the tables that a dataset stands for now, with their columns and types."),
  COUNT(
      BulkTools.COUNT,
      BulkArguments.Count.class,
      "how many rows a dataset has now, or how many have one of some keys. It stops counting at"
          + " at_most."),
  PLAN(
      BulkTools.PLAN,
      BulkArguments.PlanPass.class,
      "opens a pass with a signed plan of its columns, bound and ranges."),
  READ(
      BulkTools.READ,
      BulkArguments.ReadPage.class,
      "one signed page in a chosen format, without items."),
  BARRIER(
      BulkTools.BARRIER,
      BulkArguments.Barrier.class,
      "a mark before which every change is committed, or a token to ask again with."),
  OPEN_SNAPSHOT(
      BulkTools.OPEN_SNAPSHOT,
      BulkArguments.OpenSnapshot.class,
      "takes a snapshot, whose token other calls give as held_snapshot."),
  RENEW_SNAPSHOT(
      BulkTools.RENEW_SNAPSHOT,
      BulkArguments.None.class,
      "keeps held_snapshot for another 20 seconds."),
  COUNT_CHANGES(
      BulkTools.COUNT_CHANGES,
      BulkArguments.CountChanges.class,
      "the version of a dataset, and how many of its rows were written since a horizon."),
  HASH_KEYS(
      BulkTools.HASH_KEYS,
      BulkArguments.HashKeys.class,
      "an invertible Bloom filter of a table's keys, which shows the few that a copy has in"
          + " excess."),
  BROKEN_KEYS(
      BulkTools.BROKEN_KEYS,
      BulkArguments.BrokenKeys.class,
      "the foreign keys by which a row of a group points to a row that the group leaves out."),
  SCHEMA(
      BulkTools.SCHEMA,
      BulkArguments.None.class,
      "the definitions of a group's database, as pg_dump writes them."),
  SCHEMA_VERSION(
      BulkTools.SCHEMA_VERSION,
      BulkArguments.None.class,
      "the version of those definitions, under held_snapshot or now."),
  SEQUENCES(
      BulkTools.SEQUENCES,
      BulkArguments.None.class,
      "how far the sequences of a group's database have come."),
  RELEASE(BulkTools.RELEASE, BulkArguments.Release.class, "frees the snapshot of a finished pass.");

  private final String toolName;
  private final Class<? extends BulkArguments> ownArguments;
  private final String description;

  BulkTool(String toolName, Class<? extends BulkArguments> ownArguments, String description) {
    this.toolName = toolName;
    this.ownArguments = ownArguments;
    this.description = description;
  }

  static Optional<BulkTool> named(String name) {
    return Stream.of(values()).filter(tool -> tool.toolName.equals(name)).findAny();
  }

  List<String> argumentNames() {
    return Stream.of(DatasetRequest.class, ownArguments)
        .flatMap(type -> Stream.of(type.getRecordComponents()))
        .map(component -> RecordSchemas.memberName(component.getName()))
        .toList();
  }

  ToolDefinition definition() {
    return new ToolDefinition(
        toolName,
        "For workers: " + description,
        RecordSchemas.input(List.of(DatasetRequest.class, ownArguments)),
        null,
        ToolDefinition.Effect.READS);
  }
}
