package io.pagekeel.internal.activities.tables.group;

import static io.pagekeel.internal.activities.tables.fixture.TestJob.intoDatabase;
import static io.pagekeel.internal.endpoint.fixture.TestDataset.table;
import static org.assertj.core.api.Assertions.assertThat;

import io.pagekeel.internal.activities.tables.fixture.GroupScenario;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.endpoint.fixture.TestDataset;
import io.pagekeel.internal.testing.Caller;
import io.pagekeel.internal.testing.Shop;
import io.pagekeel.internal.workflows.Differences;
import io.pagekeel.internal.workflows.JobStatus;
import io.pagekeel.internal.workflows.TableMethod;
import io.pagekeel.internal.workflows.TableStatus;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class MirrorIT extends GroupScenario {
  private static final String STAMPED =
      "create table t (id int primary key, code text unique, updated_at timestamptz not null"
          + " default now())";

  @Test
  void anEmptyDatabaseGetsEveryTableAndThenOnlyWhatDiffers() {
    Shop.create(db);
    db.execute(
        "create schema \"Sales Ops\"",
        "create table \"Sales Ops\".\"it's; %s?\" (\"a b\" int primary key)",
        "insert into \"Sales Ops\".\"it's; %s?\" values (1)");
    job(mirror());

    JobStatus first = becomesEqual();
    assertThat(first.tables()).hasSize(6);
    assertThat(tableOf(first, "sale").methods()).containsExactly(TableMethod.LOAD);
    assertThat(tableOf(first, "payment").methods()).containsExactly(TableMethod.REPLACE);
    assertThat(first.notes()).anyMatch(note -> note.contains("and nothing else"));
    assertThat(
            warehouse.column(
                "select pg_typeof(tier) || ' ' || pg_typeof(email) from customer limit 1"))
        .containsExactly("tier email");

    String untouched = "select xmin from sale where id = 200";
    String version = warehouse.value(untouched);
    db.execute(
        "delete from payment where sale < 4",
        "delete from sale where id < 4",
        "update sale set note = null where id = 9",
        "insert into sale values (999, 1)");
    Differences found = tableOf(becomesEqual(), "sale").result().differences();
    assertThat(List.of(found.missing(), found.extra(), found.changed(), found.repaired()))
        .containsExactly(1L, 3L, 1L, 5L);
    assertThat(warehouse.value(untouched)).isEqualTo(version);
  }

  @Test
  void aNewTableJoinsAndADroppedOneIsReportedAndKept() {
    db.items(3);
    job(mirror());
    completes();
    db.execute(
        "drop table items",
        "create table later (id int primary key)",
        "insert into later values (1)");

    assertThat(becomesEqual().notes()).anyMatch(note -> note.contains("public.items was dropped"));
    assertThat(warehouse.rows("items")).hasSize(3);
  }

  @Test
  void aFirstMirrorChangesNothingInADatabaseThatHoldsOtherRows() {
    db.items(2);
    db.execute("create table other (id int primary key)");
    warehouse.items(5);
    job(mirror());

    stops("target_not_empty").contains("holds 5 rows", "the source has 2", "--adopt");
    assertThat(
            warehouse.column(
                "select tablename from pg_tables where schemaname in ('public',"
                    + " 'pagekeel_ledger')"))
        .containsExactly("items");

    job(mirror().adopt());
    becomesEqual();
  }

  @Test
  void maxDeleteGuardsTablesWithAndWithoutAKeyOnEveryRun() {
    db.items(100);
    db.execute("create table log as select * from items", "create table fine (id int primary key)");
    job(mirror());
    completes();
    db.execute("delete from items where id > 500", "truncate log", "insert into fine values (1)");

    for (int run = 0; run < 2; run++) {
      stops("too_many_deletes")
          .contains("2 of 3 tables failed (public.items, public.log)", "50 of the job's 100");
    }
    assertThat(tableOf(run(), "log").error().message()).contains("100 of the job's 100");
    assertThat(warehouse.rows("items")).hasSize(100);
    assertThat(warehouse.rows("log")).hasSize(100);
    assertEqual("fine");

    job(mirror().maxDelete(100));
    becomesEqual();
  }

  @Test
  void withAStampDeletesArriveAtTheNextComparison() {
    db.execute(STAMPED, "insert into t select n, n from generate_series(1, 50) n");
    serve(everyTable().changedAt("modified", "updated_at"));
    job(mirror());
    String loadedAt = tableOf(becomesEqual(), "t").comparedAt();
    db.execute(
        "delete from t where id = 1", "update t set code = 'new', updated_at = now() where id = 2");

    TableStatus tick = tableOf(completes(), "t");
    assertThat(tick.methods()).containsExactly(TableMethod.INCREMENTAL);
    assertThat(tick.totals().rows()).isEqualTo(1);
    assertThat(tick.comparedAt()).isEqualTo(loadedAt);
    assertThat(warehouse.rows("t")).hasSize(50);

    serve(everyTable().changedAt("modified", "updated_at"));
    job(mirror().compareEvery(Duration.ofMillis(1)));
    assertThat(tableOf(becomesEqual(), "t").comparedAt()).isNotEqualTo(loadedAt);
  }

  @Test
  void aClashWithADeletedRowHasAStampedTableComparedAtOnce() {
    inBoth(STAMPED);
    db.execute("insert into t select n, n from generate_series(1, 50) n");
    serve(everyTable().changedAt("modified", "updated_at"));
    job(mirror());
    completes();
    db.execute("delete from t where id in (1, 2)", "insert into t values (99, '1')");

    assertThat(tableOf(becomesEqual(), "t").methods())
        .containsExactly(TableMethod.INCREMENTAL, TableMethod.COMPARE);
  }

  @Test
  void aStampWithoutAZoneIsReadInTheZoneThatIsNamed() {
    db.execute(
        "create table t (id int primary key, updated_at timestamp not null default (now() at time"
            + " zone 'America/Los_Angeles'))",
        "insert into t values (1)");
    serve(everyTable().changedAt("modified", "updated_at"));
    job(mirror());
    assertThat(notes(tableOf(completes(), "t"))).contains("changed_at_zone");

    serve(everyTable().changedAt("modified", "updated_at").changedAtZone("America/Los_Angeles"));
    job(mirror());
    completes();
    db.execute("insert into t values (2)");
    TableStatus tick = tableOf(becomesEqual(), "t");
    assertThat(tick.methods()).containsExactly(TableMethod.INCREMENTAL);
    assertThat(tick.totals().rows()).isEqualTo(1);
  }

  @Test
  void aTablesFailureStopsOnlyThoseThatForeignKeysTieToIt() {
    Shop.create(db);
    db.items(5);
    warehouse.execute(Shop.SCHEMA, "alter table customer add check (id <> 7)");
    job(mirror());

    JobStatus status = run();
    assertThat(status.error().code()).isEqualTo(ErrorCode.ROW_REJECTED);
    assertThat(status.error().message()).contains("5 of 6 tables failed", "public.customer: ");
    assertThat(tableOf(status, "sale").error().code()).isEqualTo(ErrorCode.PARENT_FAILED);
    assertThat(warehouse.rows("staff")).isEmpty();
    assertEqual("items");

    warehouse.execute("alter table customer drop constraint customer_id_check");
    becomesEqual();
  }

  @Test
  void aGroupAlsoCopiesWithoutDeletingAndReconcilesWithOneReport() {
    Shop.create(db);
    db.execute("drop table payment");
    job(intoDatabase().schema("raw"));
    completes();
    db.execute("delete from sale where id = 1", "update staff set boss = null where id = 1");

    job(intoDatabase().reconcile().schema("raw"));
    assertThat(completes().differences().orElseThrow().remaining()).isEqualTo(2);
    assertThat(reportLines())
        .containsExactly(
            "{\"table\":\"public.sale\",\"kind\":\"extra\",\"key\":[\"1\"],\"columns\":[]}",
            "{\"table\":\"public.staff\",\"kind\":\"changed\",\"key\":[\"1\"],\"columns\":[\"boss\"],\"values\":{\"boss\":{\"source\":null,\"target\":\"2\"}}}");

    job(intoDatabase().schema("raw"));
    completes();
    assertThat(warehouse.rows("raw.staff")).isEqualTo(db.rows("staff"));
    assertThat(warehouse.rows("raw.sale")).hasSize(300);

    job(intoDatabase().repair().schema("raw"));
    assertThat(completes().leavesDifferences()).isFalse();
    assertThat(warehouse.rows("raw.sale")).isEqualTo(db.rows("sale"));
  }

  @Test
  void aGroupShowsOnlyToBulkClientsWithoutATenantUnlessItListsItsClients() {
    db.items(3);
    Caller agent = serve(TestDataset.tables("public.*"));
    assertThat(agent.unknownTool("list_items__items")).contains("Unknown tool");
    job(mirror().as("acme"));
    stops("invalid_argument").contains("no dataset");
    job(mirror());
    becomesEqual();
  }

  @Test
  void aGroupsTenantColumnAppliesToEveryTableAndOneWithoutItIsNamed() {
    db.items(3);
    db.execute(
        "update items set tenant = 'globex' where id = 10",
        "create table shared (id int primary key)",
        "insert into shared values (1)");
    serve(TestDataset.tables("public.*").tenantColumn("tenant").onlyFor("acme"));
    job(mirror().as("acme"));

    stops("invalid_configuration").contains("public.shared", "no column \"tenant\"");
    assertThat(warehouse.column("select id from items order by id")).containsExactly("20", "30");
    assertThat(warehouse.value("select to_regclass('shared')")).isNull();
  }

  @Test
  void aCopyThatIsEmptiedWhileAnotherTableIsReadIsFilledAgain() {
    inBoth(
        "create table p (id int primary key)",
        "create table c (id int primary key, p int references p)");
    db.execute("insert into p values (1)", "insert into c values (1)");
    serve(TestDataset.tables("public.*"));
    job(mirror());
    afterPages(2, () -> warehouse.execute("delete from p"));

    becomesEqual();
  }

  @Test
  void copiesInTheSourcesOwnDatabaseAreNotCopiedAgain() {
    db.items(3);
    job(mirror().database(db.url()).adopt());
    stops("invalid_configuration").contains("own source");

    job(mirror().database(db.url()).schema("raw"));
    completes();
    assertThat(completes().tables()).hasSize(1);
    assertThat(db.rows("raw.items")).isEqualTo(db.rows("items"));
  }

  @Test
  void noRowIsLostInTheHourThatAZoneRepeats() {
    // In Berlin, 02:20 came at 00:20 UTC and again at 01:20.
    db.execute(
        "create table t (id int primary key, at timestamp not null)",
        "insert into t values (1, '2026-10-25 02:20')");
    serve(table("t").changedAt("at").changedAtZone("Europe/Berlin"));

    assertThat(changedBetween("2026-10-25T00:10:00Z", "2026-10-25T00:40:00Z")).isEqualTo(1);
    assertThat(changedBetween("2026-10-25T00:40:00Z", "2026-10-25T01:30:00Z")).isEqualTo(1);
    assertThat(changedBetween("2026-10-25T00:10:00Z", "2026-10-25T01:10:00Z")).isEqualTo(1);
    assertThat(changedBetween("2026-10-25T02:00:00Z", "2026-10-25T09:00:00Z")).isZero();
  }

  private long changedBetween(String from, String before) {
    Map<String, Object> window =
        Map.of("dataset", "items", "changed_from", from, "changed_before", before);
    return endpoint.as("bulk").call("count_rows", window).at("/structuredContent/rows").asLong(-1);
  }

  @Test
  void theSpacesThatEndABpcharCount() {
    db.execute("create table t (id int primary key, v bpchar)", "insert into t values (1, 'a')");
    job(mirror());
    completes();

    db.execute("update t set v = 'a  '");

    becomesEqual();
  }

  @Test
  void aRowIsSetAsideWhateverItsColumnsAreCalled() {
    db.execute(
        "create table t (id int primary key, v int, e int, w int)",
        "insert into t values (1, -1), (2, 2)");
    warehouse.execute("create table t (id int primary key, v int check (v > 0), e int, w int)");
    job(mirror().maxRejects(5));

    assertThat(completes().last().rejected()).isEqualTo(1);
  }
}
