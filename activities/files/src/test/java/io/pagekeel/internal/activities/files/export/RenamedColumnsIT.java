package io.pagekeel.internal.activities.files.export;

import static io.pagekeel.internal.activities.files.fixture.TestExport.toFile;
import static io.pagekeel.internal.endpoint.fixture.TestDataset.table;
import static io.pagekeel.internal.endpoint.fixture.TestDataset.tables;
import static org.assertj.core.api.Assertions.assertThat;

import io.pagekeel.internal.activities.files.fixture.SnapshotScenario;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.testing.Program;
import java.io.IOException;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A column does not slip out of its rule into a file by getting another name. */
class RenamedColumnsIT extends SnapshotScenario {
  private static final String REPLACE_SSN =
      "alter table users rename ssn to old_ssn; alter table users add ssn text";

  @BeforeEach
  void givenUsers() {
    db.execute(
        "create table accounts (id int primary key, ssn text)",
        "insert into accounts values (1, 'secret')",
        "create table users (like accounts including all)",
        "insert into users table accounts");
  }

  @Test
  void anExportOfOneTableStopsUntilARuleExcludesTheNewName() {
    export(table("users").exclude("ssn"), toFile("users.csv"));
    runs();
    db.execute(REPLACE_SSN);

    stops(ErrorCode.TARGET_MISMATCH).contains("Add --exclude old_ssn ");

    serve(table("users").exclude("ssn", "old_ssn"));
    runs();
    assertThat(lines("users.csv")).containsExactly("1");
  }

  @Test
  void anExportOfOneTableStopsUntilARuleMasksTheNewName() {
    export(table("users").mask("ssn", "null"), toFile("users.csv"));
    runs();
    db.execute(REPLACE_SSN);

    stops(ErrorCode.TARGET_MISMATCH).contains("Add --mask old_ssn=null ");

    assertThat(lines("users.csv")).containsExactly("1,");
  }

  @Test
  void aGroupNoticesARenameInTheMiddleOfItsFirstRun() throws IOException {
    export(tables("public.*").exclude("*.ssn"), toFile("{table}.csv").pageSize(1));
    db.execute("insert into accounts values (2, 'secret')");
    AtomicBoolean isRenamed = new AtomicBoolean();
    endpoint.afterEachPageOf(
        "accounts",
        () -> {
          if (!isRenamed.getAndSet(true)) {
            Program.until(
                () ->
                    endpoint.pagesServed().stream()
                        .anyMatch(page -> page.dataset().endsWith("users")));
            db.execute(REPLACE_SSN);
            endSnapshot();
          }
        });

    stops(ErrorCode.TARGET_MISMATCH).contains("Add --exclude public.users.old_ssn ");

    assertThat(files("*.csv")).containsExactly("public.accounts.csv");
  }
}
