package io.pagekeel.internal.starter.job;

import static org.assertj.core.api.Assertions.assertThat;

import io.pagekeel.internal.activities.engine.repair.RepairRequest;
import io.pagekeel.internal.contract.Digests;
import io.pagekeel.internal.contract.Key;
import io.pagekeel.internal.starter.fixture.WarehouseScenario;
import io.pagekeel.internal.starter.run.Repairs;
import io.pagekeel.internal.testing.Project;
import io.pagekeel.internal.workflows.JobId;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

/**
 * A report's rows and an approved request, as they were stored. For a new version of one, record a
 * folder with {@code -Dgolden.record=repair-N}.
 */
class GoldenRepairTest extends WarehouseScenario {
  private static final Path RECORDING = Project.GOLDEN.resolve("repair-1");
  private static final JobId JOB = JobId.of("job");
  private static final String ROWS = "report.jsonl.rows";

  private String pass;

  @BeforeEach
  void oneDifferenceOfEachKind() throws InterruptedException {
    String table = "create table items (id int primary key, note text)";
    db.execute(table, "insert into items values (1, 'missing'), (2, 'new'), (4, 'equal')");
    warehouse.execute(table, "insert into items values (2, 'old'), (3, 'extra'), (4, 'equal')");
    user.otherSections =
        "databases: {db: \"%s\", warehouse: \"%s\"}\ndatasets: {items: {database: db, table: items}}\n"
            .formatted(db.url(), warehouse.url());
    user.job(
        "dataset: items",
        "to: {database: warehouse, table: items}, mode: reconcile, repair: approve, report:"
            + " report.jsonl");
    pass = completes().pass();
  }

  private RepairRequest ask() {
    return new Repairs(user.config())
        .ask(JOB, pass, List.of(new Key(List.of("2")), new Key(List.of("3"))), "agent");
  }

  private Path requestFile() {
    return user.file(".pagekeel/repairs/" + Digests.id(JOB.text()) + ".json");
  }

  @Test
  @EnabledIfSystemProperty(named = "golden.record", matches = ".+")
  void record() throws IOException {
    Path recording =
        Files.createDirectory(Project.GOLDEN.resolve(System.getProperty("golden.record")));
    new Repairs(user.config()).decide(JOB, ask().id(), RepairRequest.State.APPROVED, "dba");
    Files.copy(requestFile(), recording.resolve("request.json"));
    Files.copy(user.file(ROWS), recording.resolve(ROWS));
  }

  /** Writes a recorded file as if it were of this pass, and of today. */
  private void restore(String name, Path to) throws IOException {
    Files.createDirectories(to.getParent());
    Files.writeString(
        to,
        Files.readString(RECORDING.resolve(name))
            .replaceAll("(?<=\"pass\":\")\\w+", pass)
            .replaceAll("(?<=\"asked_at\":\")[^\"]+", Instant.now().toString()));
  }

  @Test
  void anApprovedRequestIsApplied() throws IOException {
    restore(ROWS, user.file(ROWS));
    restore("request.json", requestFile());
    Repairs repairs = new Repairs(user.config());

    repairs.settle(user.wired(), repairs.beside(JOB, Optional.empty()).orElseThrow().id(), false);

    assertThat(warehouse.column("select note from items order by id"))
        .containsExactly("new", "equal");
  }
}
