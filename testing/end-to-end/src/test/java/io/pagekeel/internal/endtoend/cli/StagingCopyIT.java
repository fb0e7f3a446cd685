package io.pagekeel.internal.endtoend.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.pagekeel.internal.testing.Application;
import io.pagekeel.internal.testing.Copies;
import io.pagekeel.internal.testing.Dumps;
import io.pagekeel.internal.testing.Program;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** {@code sync --full-schema} and masks, through the packaged program. */
class StagingCopyIT extends SyncScenario {
  private static final String[] FLAGS = {
    "--full-schema",
    "--mask",
    "users.email=email",
    "--mask",
    "users.name=value:a=b",
    "--exclude",
    "*.password_hash"
  };
  private static final String ORIGINAL = "(?i)secret(\\d+@| name| hash)";

  @BeforeEach
  void application() {
    Dumps.need(db);
    db.execute(Application.SQL);
  }

  /** Kills a run while the target executes the first statement that matches. */
  private void killAt(String statement) throws SQLException {
    warehouse.execute(
        "create schema probe",
        "create function probe.stall() returns event_trigger language plpgsql as $$ begin if"
            + " current_query() ~* '"
            + statement
            + "' then perform pg_sleep(100); end if; end $$",
        "create event trigger stall on ddl_command_end execute function probe.stall()");
    String stalled =
        "from pg_stat_activity where datname = current_database() and wait_event = 'PgSleep'";
    try (Program run = user.start(syncArguments(FLAGS))) {
      run.bringsAbout(() -> !warehouse.column("select pid " + stalled).isEmpty());
      run.kill();
    }
    warehouse.cutConnections();
    warehouse.execute("drop schema probe cascade");
  }

  private void assertFinishes() {
    Program.Result result = sync(FLAGS).succeeded();
    Dumps.assertSameSchema(db, warehouse);
    Stream.of("orders", "events", "totals")
        .forEach(table -> Copies.assertEqual(db, warehouse, table));
    assertThat(Dumps.whole(warehouse) + result.out() + result.err())
        .doesNotContainPattern(ORIGINAL);
  }

  @Test
  void aFirstCopyGoesOnAfterAKillInEachPhase() throws SQLException, IOException {
    for (String statement :
        List.of(
            "^create trigger|^create function",
            "attach partition",
            "^create unlogged table",
            "^alter table pagekeel_ledger.rows",
            "^create index",
            "foreign key",
            "^refresh")) {
      killAt(statement);
    }

    assertFinishes();

    warehouse.execute("insert into users (email) values ('new@corp.test')");
    assertThat(warehouse.column("select distinct name from users where id <= 40"))
        .containsExactly("a=b");
    try (Stream<Path> files = Files.walk(folder)) {
      assertThat(files.filter(Files::isRegularFile))
          .isNotEmpty()
          .allSatisfy(
              file ->
                  assertThat(Files.readString(file, ISO_8859_1)).doesNotContainPattern(ORIGINAL));
    }
  }

  @Test
  void aMigrationGoesOnAfterAKillInEachPhase() throws SQLException {
    assertFinishes();
    db.execute(
        "alter table events_rest rename to other_events",
        "alter table orders rename status to state",
        "drop view spenders cascade",
        "alter table orders alter user_id type bigint, add note text default 'none'",
        "create index by_note on orders (note)",
        "update orders set state = 'paid' where total > 90",
        "refresh materialized view totals");

    for (String statement :
        List.of(
            "rename column", "^drop view", " type bigint", "enable +trigger", "^create index")) {
      killAt(statement);
    }

    assertFinishes();
  }

  @Test
  void aDefinitionThatCannotBeFollowedIsNamedWithExit3() {
    db.execute("create unique index one_name on users (lower(name))");

    Program.Result result = sync(FLAGS).exited(3);

    assertThat(result.out() + result.err())
        .contains("the index one_name in public could not be created", "1 definition differs");
  }

  @Test
  void aPgDumpThatIsTooOldIsNamedBeforeAnyWrite() {
    user.write(
        "pg_dump",
        """
        #!/bin/sh
        echo 'pg_dump: error: aborting because of server version mismatch' >&2
        exit 1
        """);
    assertThat(user.file("pg_dump").toFile().setExecutable(true)).isTrue();
    user.environment.put("PATH", folder + File.pathSeparator + System.getenv("PATH"));

    assertThat(sync(FLAGS).exited(2).err()).contains("pg_dump is too old");

    assertThat(
            warehouse.column(
                "select tablename from pg_tables where schemaname !~ '^(pg_|information)'"))
        .isEmpty();
  }

  @Test
  void anExportIsMaskedAndItsProofSaysSo() throws IOException {
    user.pagekeel(
            "export",
            db.url(),
            "users",
            "users.csv",
            "--mask",
            "email=email",
            "--mask",
            "name=null",
            "--exclude",
            "password_hash")
        .succeeded();

    assertThat(Files.readString(folder.resolve("users.csv")))
        .contains("@example.invalid")
        .doesNotContainPattern(ORIGINAL);
    assertThat(user.pagekeel("verify", "users.csv").succeeded().out())
        .contains("mask email as email", "mask name as null");
  }

  @Test
  void anotherExceptKeepsWhatTheJobKnows() {
    sync("--full-schema").succeeded();
    db.execute("alter table orders rename to purchases");

    sync("--full-schema", "--except", "purchases").succeeded();

    Dumps.assertSameSchema(db, warehouse);
    assertThat(warehouse.rows("purchases")).isEmpty();
  }

  @Test
  void aPlainMirrorRemembersItsRulesUnderAnotherExceptToo() {
    sync("--mask", "events.user_id=null").succeeded();
    db.execute("alter table events detach partition events_2026");

    assertThat(sync("--mask", "events.user_id=null", "--except", "orders").exited(1).err())
        .contains("--mask public.events_2026.user_id=null");
  }
}
