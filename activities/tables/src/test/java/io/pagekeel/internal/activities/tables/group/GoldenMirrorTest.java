package io.pagekeel.internal.activities.tables.group;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.pagekeel.internal.activities.tables.fixture.GroupScenario;
import io.pagekeel.internal.contract.Json;
import io.pagekeel.internal.postgres.database.Sql;
import io.pagekeel.internal.testing.Project;
import io.pagekeel.internal.workflows.JobStatus;
import io.pagekeel.internal.workflows.TableMethod;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

/**
 * What a mirror stores in its target. For a new version, record a folder with {@code
 * -Dgolden.record=mirror-N}.
 */
class GoldenMirrorTest extends GroupScenario {
  private static final Path RECORDING = Project.GOLDEN.resolve("mirror-1");
  private static final String ITEMS = "public.items";
  private static final String EVENTS = "public.events";
  private static final String WHOLE_GROUP = "*";

  private static final String STAGING_TABLES =
      """
      select relname || ': ' || string_agg(attname || ' ' || format_type(atttypid, atttypmod), ', ' order by attnum)
      from pg_class c join pg_attribute on attrelid = c.oid and attnum > 0
      where relnamespace = 'pagekeel_ledger'::regnamespace and relpersistence = 'u' and relkind = 'r'
      group by relname order by relname
      """;

  @BeforeEach
  void givenAMirrorWithAndWithoutAStamp() {
    db.items(20);
    db.execute(
        "create table events (id int primary key, at timestamptz not null default now())",
        "insert into events values (1)");
    serve(everyTable().changedAt("at"));
    job(mirror());
    becomesEqual();
  }

  @Test
  @EnabledIfSystemProperty(named = "golden.record", matches = ".+")
  void record() throws Exception {
    Map<String, String> files = new ConcurrentHashMap<>();
    files.put("copy.json", stored(ITEMS, "copy"));
    files.put("copy-with-stamp.json", stored(EVENTS, "copy"));
    afterPages(
        1,
        () -> {
          files.put("snapshot.json", stored(WHOLE_GROUP, "snapshot"));
          files.put("staging-reading.json", stored(ITEMS, "staging"));
          files.put("staging-with-stamp.json", stored(EVENTS, "staging"));
        });
    whileATransactionIsOpen(this::failToPublishItems);
    files.put("barrier.json", stored(WHOLE_GROUP, "barrier"));
    files.put("staging-failed.json", stored(ITEMS, "staging"));

    Path recording =
        Files.createDirectory(Project.GOLDEN.resolve(System.getProperty("golden.record")));
    for (Map.Entry<String, String> file : files.entrySet()) {
      Files.writeString(recording.resolve(file.getKey()), file.getValue());
    }
    Files.write(recording.resolve("staging-tables.txt"), warehouse.column(STAGING_TABLES));
  }

  /** Leaves an update and a delete staged. */
  private String failToPublishItems() {
    warehouse.execute("alter table items add check (note <> 'refused')");
    db.execute(
        "update items set note = 'refused' where id = 10", "delete from items where id = 20");
    return stop("row_rejected");
  }

  private <T> T whileATransactionIsOpen(Callable<T> work) throws Exception {
    try (Connection open = db.connect()) {
      open.setAutoCommit(false);
      Sql.of("select").run(open);
      return work.call();
    }
  }

  private String stored(String target, String kind) {
    return warehouse.value(
        "select mark from pagekeel_ledger.marks where kind = '%s' and job = (%s)"
            .formatted(kind, ledgerOf(target)));
  }

  private void store(String target, String kind, String record) throws SQLException {
    try (Connection connection = warehouse.connect()) {
      Sql.of(
              "insert into pagekeel_ledger.marks values (("
                  + ledgerOf(target)
                  + "), ?, ?) on conflict (job, kind) do update set mark = excluded.mark",
              kind,
              record)
          .run(connection);
    }
  }

  private static String ledgerOf(String target) {
    return "select id from pagekeel_ledger.jobs where target = '" + target + "'";
  }

  private static String recorded(String name) throws IOException {
    return Files.readString(RECORDING.resolve(name));
  }

  @Test
  void stagingTablesKeepTheirNamesAndColumns() throws IOException {
    failToPublishItems();

    assertThat(warehouse.column(STAGING_TABLES))
        .isEqualTo(recorded("staging-tables.txt").lines().toList());
  }

  @Test
  void aTableWhoseStagedRowsAreGoneIsReadAgain() throws Exception {
    store(ITEMS, "staging", recorded("staging-failed.json"));
    db.execute("update items set note = 'new' where id = 30");

    JobStatus status = becomesEqual();

    assertThat(tableOf(status, "items").methods()).containsExactly(TableMethod.CHANGES);
    assertThat(tableOf(status, "items").result().differences().changed()).isEqualTo(1);
  }

  @Test
  void aBarrierThatAnEarlierRunLeftWaitingGivesTheWatermark() throws Exception {
    // No transaction of this server may have the virtual id of the recorded one.
    String barrier = recorded("barrier.json").replaceAll("\\d+/\\d+", "0/0");
    JsonNode token = Json.MAPPER.readTree(Json.MAPPER.readTree(barrier).path("waiting").asText());
    store(WHOLE_GROUP, "barrier", barrier);

    JobStatus status = whileATransactionIsOpen(this::becomesEqual);

    assertThat(status.last().watermark()).isEqualTo(token.path("mark").asText());
  }
}
