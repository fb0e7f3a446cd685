package io.pagekeel.internal.activities.tables.group;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.JsonParser;
import io.pagekeel.internal.activities.engine.ledger.LedgerRecords;
import io.pagekeel.internal.contract.Json;
import io.pagekeel.internal.testing.Project;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Records that real jobs have stored in {@code pagekeel_ledger.marks}. For a new version of one,
 * copy its {@code mark} into a new folder. A trigger on that table catches those that are
 * short-lived.
 */
class GoldenTargetRecordsTest {
  /** The parser ignores a member that it does not know, so a renamed one would be lost silently. */
  @ParameterizedTest
  @CsvSource({
    "mirror-1/copy.json, tables.schema.CopyRecord",
    "mirror-1/copy-with-stamp.json, tables.schema.CopyRecord",
    "mirror-1/staging-reading.json, tables.group.TableProgress",
    "mirror-1/staging-with-stamp.json, tables.group.TableProgress",
    "mirror-1/staging-failed.json, tables.group.TableProgress",
    "mirror-1/barrier.json, tables.group.StampBarrier$Marks",
    "mirror-1/snapshot.json, engine.job.RunSnapshots$Current",
    "target-records-1/schema.json, tables.fullschema.SchemaRecord",
    "target-records-1/migration.json, tables.schema.MigrationFence$Token",
    "target-records-1/protections.json, engine.rules.Protections$Stored",
    "target-records-1/tables-to-analyze.json, tables.schema.StaleStatistics$Stored",
    "target-records-1/views-to-refresh.json, tables.fullschema.MaterializedViews$Outdated",
    "target-records-1/listing-began.json, tables.reconcile.ListingReconciler$Began",
    "target-records-1/items-asked-for.json, tables.reconcile.StagedItems$Progress",
    "target-records-1/delivered.json, engine.ledger.StoredPlan",
    "target-records-1/repair.json, engine.repair.RepairRequest$Result",
  })
  void everyMemberOfARecordIsRead(String file, String className) throws Exception {
    String recorded = Files.readString(Project.GOLDEN.resolve(file));
    Class<?> type = Class.forName("io.pagekeel.internal.activities." + className);

    try (JsonParser parser = Json.MAPPER.createParser(recorded)) {
      String writtenAgain = Json.write(LedgerRecords.parse(file, parser, type));

      assertThat(values(writtenAgain)).containsAll(values(recorded));
    }
  }

  /** Each value of a record, after its JSON pointer. */
  private static List<String> values(String record) throws IOException {
    List<String> values = new ArrayList<>();
    try (JsonParser parser = Json.MAPPER.createParser(record)) {
      while (parser.nextToken() != null) {
        if (parser.currentToken().isScalarValue()) {
          values.add(parser.getParsingContext().pathAsPointer() + " " + parser.getText());
        }
      }
    }
    return values;
  }
}
