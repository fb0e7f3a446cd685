package io.pagekeel.internal.activities.tables.group;

import static org.assertj.core.api.Assertions.assertThat;

import io.pagekeel.internal.contract.Consistency;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.endpoint.tools.AuditEntry;
import io.pagekeel.internal.workflows.JobState;
import io.pagekeel.internal.workflows.JobStatus;
import io.pagekeel.internal.workflows.TableStatus;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A mirror is of one instant, whatever becomes of its snapshot. */
class InstantIT extends BankScenario {
  private void loseSnapshot() {
    db.execute(
        "select pg_terminate_backend(pid, 5000) from pg_stat_activity where datname ="
            + " current_database() and application_name like 'pagekeel snapshot %'");
  }

  @Test
  void writesDuringARunAreInNoTable() {
    afterPages(3, () -> change(1));

    JobStatus status = runs();

    assertConsistent();
    assertThat(warehouse.column("select id from orders where id > 1000")).isEmpty();
    assertThat(status.last().asOf()).isNotNull();
    assertThat(status.last().snapshotsLost()).isZero();
    assertThat(status.tables()).extracting(TableStatus::asOf).containsOnly(status.last().asOf());
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 6, 15})
  void afterALostSnapshotOnlyWhatChangedIsReadAgain(int pages) {
    afterPages(
        pages,
        () -> {
          change(1);
          change(30);
          loseSnapshot();
        });

    JobStatus status = becomesEqual();

    assertThat(status.last().snapshotsLost()).isEqualTo(1);
    int wholeRows =
        endpoint.pagesServed().stream()
            .filter(page -> page.dataset().endsWith("checking"))
            .mapToInt(AuditEntry::rows)
            .sum();
    assertThat(wholeRows).isBetween(50, 65);
  }

  @Test
  void aLaterRunThatLosesItsSnapshotIsOfOneInstantToo() {
    becomesEqual();
    change(1);
    afterPages(
        1,
        () -> {
          change(2);
          loseSnapshot();
        });

    assertThat(becomesEqual().last().snapshotsLost()).isEqualTo(1);
  }

  @Test
  void readersSeeNothingOfARunUntilItsEnd() {
    List<String> seen = new CopyOnWriteArrayList<>();
    endpoint.afterEachPage(
        page ->
            seen.addAll(
                warehouse.column(
                    "select relname from pg_class where relnamespace = 'public'::regnamespace")));
    becomesEqual();
    assertThat(seen).isEmpty();

    change(1);
    endpoint.afterEachPage(
        page ->
            seen.add(warehouse.value("select count(*) from log") + " " + warehouse.value(TOTAL)));
    becomesEqual();
    assertThat(seen).containsOnly("1 10000");
    assertThat(
            warehouse.column(
                "select relname from pg_class where relnamespace = 'pagekeel_ledger'::regnamespace"
                    + " and relname ~ '_[0-9a-f]{32}'"))
        .isEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "begin; create temporary table kept on commit drop as table checking; truncate checking;"
            + " insert into checking table kept; commit",
        "alter table checking alter balance type bigint",
        "alter table checking drop balance, add balance int not null default 100"
      })
  void aTableThatIsRewrittenUnderTheSnapshotIsNeverShort(String statement) {
    afterPages(1, () -> db.execute(statement));

    assertThat(becomesEqual().last().snapshotsLost()).isPositive();
  }

  @Test
  void aClosingStepThatKeepsLosingItsSnapshotFailsAndBoundedFinishesFromItsPages() {
    AtomicInteger changes = new AtomicInteger();
    endpoint.afterEachPage(
        page -> {
          if (page >= 17) {
            change(changes.incrementAndGet());
            loseSnapshot();
          }
        });

    stops("snapshot_lost").contains("3 attempts", "--consistency bounded");
    assertThat(
            warehouse.column(
                "select relname from pg_class where relnamespace = 'public'::regnamespace"))
        .isEmpty();

    serve(everyTable().consistency(Consistency.BOUNDED));
    JobStatus status = becomesEqual();
    assertThat(status.last().asOf()).isNull();
    assertThat(
            endpoint.pagesServed().stream()
                .filter(page -> page.dataset().endsWith("checking"))
                .mapToInt(AuditEntry::rows)
                .sum())
        .isLessThan(100);
  }

  @Test
  void aTableThatFailsKeepsItsInstantWithThoseThatTheSourcesForeignKeysTieToIt() {
    String before = becomesEqual().last().asOf();
    warehouse.execute("alter table lines add check (id > 0)");
    change(1);

    JobStatus status = run();

    assertThat(status.state()).isEqualTo(JobState.FAILED);
    assertThat(tableOf(status, "lines").asOf()).isEqualTo(before);
    assertThat(tableOf(status, "orders").asOf()).isEqualTo(before);
    assertThat(tableOf(status, "orders").error().code()).isEqualTo(ErrorCode.PARENT_FAILED);
    assertThat(tableOf(status, "checking").asOf()).isGreaterThan(before);
    assertThat(warehouse.column("select id from orders where id > 1000")).isEmpty();
    assertEqual("checking");

    warehouse.execute("alter table lines drop constraint lines_id_check");
    change(2);
    becomesEqual();
  }

  @ParameterizedTest
  @EnumSource(names = {"UNAVAILABLE", "UNTRUSTED_KEY", "INVALID_CONFIGURATION", "INTERNAL"})
  void aFailureThatIsNotTheTablesOwnKeepsEveryTableAtItsInstant(ErrorCode code) {
    String before = becomesEqual().last().asOf();
    change(1);
    endpoint.afterEachPageOf(
        "savings",
        () -> {
          throw code.error("the page cannot be sent", "");
        });

    JobStatus status = run();

    assertConsistent();
    assertThat(status.error().code()).isEqualTo(code);
    assertThat(status.tables()).extracting(TableStatus::asOf).containsOnly(before);

    endpoint.afterEachCall(() -> {});
    becomesEqual();
  }

  @Test
  void stagedRowsThatTheTargetHasLostAreReadAgain() {
    becomesEqual();
    db.execute("update checking set balance = balance + 1");
    afterPages(
        4,
        () ->
            warehouse
                .column(
                    "select oid::regclass from pg_class where relpersistence = 'u' and relkind ="
                        + " 'r'")
                .forEach(table -> warehouse.execute("truncate " + table)));

    becomesEqual();
  }

  @Test
  void aNewTableGetsTheDefaultPrivilegesOfItsSchema() {
    warehouse.reader();
    warehouse.execute(
        "alter default privileges in schema public grant select on tables to "
            + warehouse.readerName());

    becomesEqual();

    assertThat(
            warehouse.value(
                "select has_table_privilege('" + warehouse.readerName() + "', 'orders', 'select')"))
        .isEqualTo("t");
    assertThat(
            warehouse.column(
                "select conname from pg_constraint where conrelid = 'orders'::regclass and contype"
                    + " = 'p'"))
        .containsExactly("orders_pkey");
  }
}
