package io.pagekeel.internal.activities.tables.group;

import static org.assertj.core.api.Assertions.assertThat;

import io.pagekeel.internal.activities.tables.fixture.GroupScenario;
import io.pagekeel.internal.testing.OwnPostgres;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Real servers whose functions refuse what those of managed services refuse. */
class ManagedDatabasesIT extends GroupScenario {
  private static final String UNSUPPORTED = "0A000";
  private static final String FORBIDDEN = "42501";

  /** A built-in function is called by its oid, so it is renamed rather than replaced. */
  private static String refusing(String function, String type, String state) {
    return """
    alter function pg_catalog.%1$s() rename to real_%1$s;
    create function pg_catalog.%1$s() returns %2$s language plpgsql
      as $$ begin raise 'Function %1$s() is currently not supported' using errcode = '%3$s'; end $$
    """
        .formatted(function, type, state);
  }

  private static String[] withoutWalFunctions(String state) {
    return new String[] {
      refusing("pg_last_xact_replay_timestamp", "timestamptz", state),
      refusing("pg_last_wal_replay_lsn", "pg_lsn", state),
      refusing("pg_current_wal_lsn", "pg_lsn", state),
      refusing("pg_current_wal_flush_lsn", "pg_lsn", state),
      refusing("pg_control_checkpoint", "table (timeline_id int)", "55000")
    };
  }

  @ParameterizedTest
  @ValueSource(strings = {UNSUPPORTED, FORBIDDEN})
  void anAuroraReaderIsMirrored(String state, @TempDir Path data) throws IOException {
    OwnPostgres aurora = closedAtEnd(new OwnPostgres(data));
    aurora.execute("create table items (id int primary key)", "insert into items values (1), (2)");
    aurora.execute(withoutWalFunctions(state));
    aurora.restartAsStandby();
    serve(aurora.url(), everyTable());
    job(mirror());

    runs();
    runs();

    assertThat(warehouse.rows("items")).containsExactly("(1)", "(2)");
  }

  @Test
  void aReaderThatHidesItsTimelineIsStillNotCopiedOntoItsOwnWriter(@TempDir Path folder)
      throws IOException {
    OwnPostgres writer = closedAtEnd(new OwnPostgres(folder.resolve("writer")));
    writer.execute(
        "create table items (id int primary key)",
        "insert into items values (1)",
        refusing("pg_control_checkpoint", "table (timeline_id int)", UNSUPPORTED));
    OwnPostgres reader = closedAtEnd(writer.streamingStandby(folder.resolve("reader")));
    serve(reader.url(), everyTable());
    job(mirror().database(writer.url()).adopt());

    stops("invalid_configuration").contains("own source");
  }

  @Test
  void neitherSideNeedsASuperuserOrAFunctionOfTheLogOrTheControlFile() {
    inBoth(withoutWalFunctions(UNSUPPORTED));
    inBoth(
        "revoke execute on function pg_control_system(), pg_control_recovery(),"
            + " pg_last_xact_replay_timestamp() from public",
        "revoke select on pg_stat_archiver from public");
    db.items(20);
    serve(db.reader(), everyTable());
    job(mirror().database(warehouse.owner()));
    becomesEqual();
    db.execute("update items set note = 'new' where id = 20", "delete from items where id = 30");

    becomesEqual();
  }

  @Test
  void supabaseSkipsTriggersThroughSet() {
    inBoth("create table items (id int primary key)");
    db.execute("insert into items values (1)");
    warehouse.execute(
        """
        create function drop_row() returns trigger language plpgsql as 'begin return null; end';
        create trigger drop_row before insert on items for each row execute function drop_row();
        alter function pg_catalog.set_config rename to real_set_config;
        create function pg_catalog.set_config(text, text, boolean) returns text language plpgsql as $$
        begin
          if $1 = 'session_replication_role' then
            raise 'permission denied to set parameter "%"', $1 using errcode = '42501';
          end if;
          return real_set_config($1, $2, $3);
        end $$
        """);
    job(mirror().skipTriggers());

    becomesEqual();
  }
}
