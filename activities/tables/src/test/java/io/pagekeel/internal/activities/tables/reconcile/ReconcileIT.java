package io.pagekeel.internal.activities.tables.reconcile;

import static io.pagekeel.internal.activities.tables.fixture.TestJob.intoCopy;
import static io.pagekeel.internal.endpoint.fixture.TestDataset.table;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.pagekeel.internal.activities.engine.fixture.Stepper;
import io.pagekeel.internal.activities.engine.job.SingleJob;
import io.pagekeel.internal.activities.tables.fixture.TableScenario;
import io.pagekeel.internal.activities.tables.fixture.TestJob;
import io.pagekeel.internal.contract.Consistency;
import io.pagekeel.internal.endpoint.fixture.TestDataset;
import io.pagekeel.internal.endpoint.tools.AuditEntry;
import io.pagekeel.internal.testing.Exports;
import io.pagekeel.internal.workflows.Differences;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ReconcileIT extends TableScenario {

  private void givenCopy(int rows, TestDataset dataset) {
    db.items(rows);
    db.execute("alter table items add at timestamptz default '2026-01-01'");
    serve(dataset.changedAt("at"));
    job(intoCopy().as("acme"));
    completes();
  }

  /** Each line as its kind, key and columns. */
  private List<String> report() {
    return reportLines().stream()
        .map(Exports::json)
        .map(
            line ->
                line.path("kind").asText() + " " + line.path("key") + " " + line.path("columns"))
        .toList();
  }

  private Differences reconcile(TestJob job) {
    job(job.as("acme").reconcile());
    return completes().differences().orElseThrow();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "1 | n                           | int                         | int",
        "2 | md5(n::text)::uuid          | uuid                        | uuid",
        "3 | concat(chr(65 + n % 2 * 32), n) | text collate \"C\"          | text collate \"C\"",
        "4 | concat(chr(65 + n % 2 * 32), n) | text collate \"en-x-icu\"   | text collate \"C\"",
        "5 | n                           | int                         | bigint"
      })
  void randomDamageIsReportedExactlyAndRepaired(
      int seed, String id, String sourceType, String targetType) throws Exception {
    Random random = new Random(seed);
    String rows =
        "select n % 3 as part, "
            + id
            + " as id, 'v' || n as note, '' as blank, timestamptz '2026-01-01Z' + n * interval '1"
            + " s' as at, n from generate_series(1, 900) n";
    db.execute(
        "create table items (part int, id "
            + sourceType
            + ", note text, blank text, at timestamptz, n int, primary key (part, id))",
        "insert into items " + rows);
    warehouse.execute(
        "create table copy (n int, at timestamptz, blank text, note text, id "
            + targetType
            + ", part int, primary key (part, id))",
        "insert into copy (part, id, note, blank, at, n) " + rows,
        "alter database " + warehouse.name + " set timezone = 'Asia/Tokyo'");
    Iterator<Integer> victims = random.ints(1, 901).distinct().boxed().iterator();
    Function<Integer, String> key =
        n ->
            warehouse.value(
                "select replace(json_build_array(part::text, id::text)::text, ' ', '') from copy"
                    + " where n = "
                    + n);
    List<String> damage = new ArrayList<>();
    for (int round = 0; round < 1 + random.nextInt(4); round++) {
      int[] n = IntStream.generate(victims::next).limit(6).toArray();
      damage.addAll(
          List.of(
              "changed " + key.apply(n[0]) + " [\"at\"]",
              "changed " + key.apply(n[1]) + " [\"blank\"]",
              "changed " + key.apply(n[2]) + " [\"note\"]",
              "changed " + key.apply(n[3]) + " [\"note\"]",
              "missing " + key.apply(n[4]) + " []",
              "extra " + key.apply(n[5]) + " []"));
      warehouse.execute(
          "update copy set at = at + interval '1 microsecond' where n = " + n[0],
          "update copy set blank = null where n = " + n[1],
          "update copy set note = 'v' || (%1$d + %2$d - n) where n in (%1$d, %2$d)"
              .formatted(n[2], n[3]),
          "delete from copy where n = " + n[4]);
      db.execute("delete from items where n = " + n[5]);
    }
    warehouse.execute(
        "insert into copy (n, part, id) select 1000 + p, p, id from copy, unnest(array[-7, 7]) p"
            + " where n = "
            + victims.next());
    damage.addAll(List.of("extra " + key.apply(993) + " []", "extra " + key.apply(1007) + " []"));
    serve(
        table("items")
            .shared()
            .consistency(seed % 2 == 0 ? Consistency.BOUNDED : Consistency.LIVE));
    int pageSize = 200 + random.nextInt(500);
    Supplier<TestJob> paced = () -> intoCopy().pageSize(pageSize).lanes(1 + seed % 3);

    assertThat(reconcile(paced.get()).remaining()).isEqualTo(damage.size());
    assertThat(report()).containsExactlyInAnyOrderElementsOf(damage);
    assertThat(reconcile(paced.get().repair()).repaired()).isEqualTo(damage.size());
    assertThat(reconcile(paced.get()).remaining()).isZero();
    assertThat(warehouse.rows("(select part, id, note, blank, at, n from copy)"))
        .isEqualTo(db.rows("items"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "bigint      | 1, 0           | 4294967296, 0",
        "int         | 1, 2           | 2, 1",
        "int         | null, 0        | 0, null",
        "int         | 7, 7           | null, null",
        "text        | 1, 1           | 2, 2",
        "text        | 1, null        | null, 1",
        "numeric     | 1.5, 0         | -1.5, 0",
        "numeric     | 1.5, 0         | 1.50, 0",
        "numeric     | 1, null        | null, 1",
        "timestamptz | to_timestamp(946684800.000001), null | to_timestamp(946689094.967296), null"
      })
  void valuesThatWeakHashesConfuseDiffer(String type, String source, String target) {
    String table =
        "create table %s (id int primary key, a %s, b %2$s); insert into %1$s values (1, %s)";
    db.execute(table.formatted("items", type, source));
    warehouse.execute(table.formatted("copy", type, target));
    serve(table("items").shared());

    assertThat(reconcile(intoCopy()).remaining()).isEqualTo(1);
  }

  @Test
  void aTableOfManyColumnsIsCompared() {
    String table =
        IntStream.range(1, 900)
            .mapToObj(i -> "c" + i + " text")
            .collect(
                joining(
                    ", ",
                    "create table %s (id int primary key, ",
                    "); insert into %1$s values (1), (2)"));
    db.execute(table.formatted("items"));
    warehouse.execute(table.formatted("copy"), "update copy set c899 = '' where id = 2");
    serve(table("items").shared());

    assertThat(reconcile(intoCopy()).columns()).containsExactly(Map.entry("c899", 1L));
  }

  @Test
  void onlyTheRowsOfBucketsThatDifferLeaveTheSource() {
    givenCopy(1000, table("items").shared());
    warehouse.execute("update copy set note = 'x' where id = 5000");
    endpoint.calls.clear();

    assertThat(reconcile(intoCopy().pageSize(1000)).columns())
        .containsExactly(Map.entry("note", 1L));

    assertThat(endpoint.pagesServed()).extracting(AuditEntry::rows).containsExactly(1000, 10, 1);
  }

  @Test
  void aStoppedPassGoesOnAndReportsEachDifferenceOnce() {
    givenCopy(12, table("items").shared());
    warehouse.execute("update copy set note = 'x' where id in (10, 50, 110)");
    job(intoCopy().repair().as("acme").pageSize(4));
    Stepper run = open(false).copy(1);
    // As if it had died between repairing the second page and recording that page.
    run.copy(1);
    warehouse.execute(
        "delete from pagekeel_ledger.pages where page = 1",
        "update copy set note = 'not looked at again' where id = 20");

    assertThat(completes().resumedAtRows()).isEqualTo(4);

    assertThat(report())
        .containsExactlyInAnyOrder(
            "changed [\"10\"] [\"note\"]",
            "changed [\"50\"] [\"note\"]",
            "changed [\"110\"] [\"note\"]");
  }

  @Test
  void otherTypesAreComparedByValueAndDuplicatesAreReported() {
    db.execute(
        "create table items (id int primary key, amount numeric(5,1), j jsonb)",
        "insert into items select n, 1.5, '{\"a\": 1}' from generate_series(1, 5) n");
    warehouse.execute(
        "create table copy (id int, amount numeric, j json)",
        "insert into copy select n, 1.500, '{ \"a\":1 }' from unnest(array[1, 2, 3, 3, 4, 5]) n");
    serve(table("items").shared());

    reconcile(intoCopy());
    assertThat(Exports.text(folder.resolve(TestJob.REPORT)))
        .isEqualTo("{\"kind\":\"extra\",\"key\":[\"3\"],\"columns\":[],\"copies\":2}\n");

    warehouse.execute("alter table copy alter amount type real");
    stops("target_mismatch").contains("\"amount\" is real");
  }

  @Test
  void aDifferenceThatIsGoneOnTheSecondReadIsNotReported() {
    givenCopy(4, table("items").shared());
    db.execute("update items set note = 'new' where id = 20");
    endpoint.calls.clear();
    endpoint.afterPage(3, () -> warehouse.execute("update copy set note = 'new' where id = 20"));

    assertThat(reconcile(intoCopy()).remaining()).isZero();
    assertThat(endpoint.pagesServed()).hasSize(3);
  }

  @Test
  void aRepairNeverPutsAnOlderRowOverANewerOne() {
    givenCopy(4, table("items").shared());
    db.execute("update items set note = 'older' where id = 20");
    endpoint.calls.clear();
    endpoint.afterPage(3, () -> warehouse.execute("update copy set note = 'newer' where id = 20"));

    assertThat(reconcile(intoCopy().repair()).unsettled()).isEqualTo(1);
    assertThat(warehouse.value("select note from copy where id = 20")).isEqualTo("newer");
  }

  @Test
  void besideWritersAndASyncASettledCopyShowsNoDifference() throws Exception {
    givenCopy(300, table("items").shared());
    job(intoCopy().incremental().as("acme"));
    SingleJob sync = wired();

    AtomicBoolean busy = new AtomicBoolean(true);
    ExecutorService threads = Executors.newFixedThreadPool(2);
    Future<?> writer =
        threads.submit(
            () -> {
              for (Random random = new Random(1); busy.get(); ) {
                db.execute(
                    "insert into items (id, at) values (%d, now()) on conflict (id) do update set note = md5(random()::text), at = now(); select pg_sleep(0.02)"
                        .formatted(5 * random.nextInt(700)));
              }
            });
    Future<?> syncs =
        threads.submit(
            () -> {
              while (busy.get()) {
                Stepper.runPass(sync);
              }
            });
    job(
        intoCopy()
            .named("audit")
            .as("acme")
            .reconcile()
            .settled(Duration.ofMinutes(30))
            .pageSize(100));
    SingleJob audit = wired();

    for (int pass = 0; pass < 3; pass++) {
      Stepper.runPass(audit);
      assertThat(report()).isEmpty();
    }
    busy.set(false);
    writer.get();
    syncs.get();
    threads.shutdown();

    assertThat(audit.ledger().head().orElseThrow().finished().success().differences().unsettled())
        .isPositive();
  }

  @Test
  void anotherTenantsRowsAreNeitherReportedNorTouched() {
    givenCopy(4, table("items").tenantColumn("tenant"));
    warehouse.execute(
        "insert into copy (id, tenant) values (5, 'globex'), (25, 'globex'), (99, 'globex'), (26,"
            + " 'acme')");

    reconcile(intoCopy().repair());

    assertThat(report()).containsExactly("extra [\"26\"] []");
    assertThat(warehouse.column("select id from copy order by id"))
        .isEqualTo(ids(5, 10, 20, 25, 30, 40, 99));
  }

  @Test
  void aSharedTargetWithoutStatisticsIsAnalyzed() throws Exception {
    givenCopy(4, table("items").tenantColumn("tenant"));
    String known = "select count(*) from pg_stats where tablename = 'copy' and attname = 'tenant'";
    warehouse.execute("delete from pg_statistic where starelid = 'copy'::regclass");

    reconcile(intoCopy());

    assertThat(warehouse.value(known)).isEqualTo("1");
  }

  @ParameterizedTest
  @CsvSource({"4, 0", "200, 1700"})
  void aSourceThatLostManyRowsStopsTheRepair(int rows, int lastKept) {
    givenCopy(rows, table("items").shared());
    db.execute("delete from items where id > " + lastKept);
    job(intoCopy().repair().as("acme"));

    stops("too_many_deletes")
        .contains("of the job's " + rows + " rows", "nothing was deleted", "max_delete");
    assertThat(warehouse.rows("copy")).hasSize(rows);

    reconcile(intoCopy().repair().maxDelete(100));
    assertCopied();
  }

  @Test
  void aRepairThatATriggerUndoesIsNoRepair() {
    givenCopy(30, table("items").shared());
    warehouse.execute(
        "update copy set note = 'stale' where id = 10",
        "delete from copy where id = 20",
        "insert into copy (id, tenant) values (5, 'acme')",
        "create function refuse() returns trigger language plpgsql as 'begin return null; end'",
        "create trigger refuse before insert or update or delete on copy for each row execute"
            + " function refuse()");

    assertThat(reconcile(intoCopy().repair()).remaining()).isEqualTo(3);
  }

  @Test
  void aRepairWhoseStagedRowsARivalAttemptHasReplacedDeletesNoRow() {
    db.items(20);
    warehouse.execute("create table copy (id int primary key, note text unique)");
    serve(table("items").columns("id", "note").filter("since", "id", ">="));
    job(intoCopy());
    completes();
    warehouse.execute(
        "update copy set note = 'aside' where id = 10", "insert into copy values (5, 'note 1')");
    AtomicBoolean isReplaced = new AtomicBoolean();
    endpoint.afterEachCall(
        () -> {
          for (String rows :
              warehouse.column(
                  "select oid::regclass from pg_class where relname like 'rows\\_%' and relkind ="
                      + " 'r' and pg_relation_size(oid) > 0")) {
            if (!isReplaced.getAndSet(true)) {
              warehouse.execute(
                  "drop table " + rows, "create table " + rows + " (id int, note text)");
            }
          }
        });
    job(intoCopy().parameter("since", "0").reconcile().repair());

    runs();

    assertThat(isReplaced).isTrue();
    assertThat(warehouse.rows("copy")).isEqualTo(db.rows("(select id, note from items)"));
  }
}
