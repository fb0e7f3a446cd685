package io.pagekeel.internal.activities.tables.reconcile;

import static io.pagekeel.internal.activities.tables.fixture.TestJob.intoCopy;
import static io.pagekeel.internal.activities.tables.fixture.TestJob.intoDatabase;
import static io.pagekeel.internal.endpoint.fixture.TestDataset.table;
import static org.assertj.core.api.Assertions.assertThat;

import io.pagekeel.internal.activities.tables.fixture.GroupScenario;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/**
 * Row 1 points to the code a, which row 2 gives up and row 3 takes. The target's foreign key has
 * row 1 follow row 2 instead, after row 1 was found equal.
 */
class CascadedRepairsIT extends GroupScenario {
  private static final String COLUMNS =
      " (id int primary key, code text unique, parent text, foreign key (parent) references %s"
          + " (code) on update cascade)";

  @BeforeEach
  void givenACodeThatHasMoved() {
    db.execute(
        "create table items (id int primary key, code text, parent text)",
        "insert into items values (1, 'x', 'a'), (2, 'b', null), (3, 'a', null)");
  }

  private void givenTarget(String name) {
    warehouse.execute(
        "create table " + name + COLUMNS.formatted(name),
        "insert into " + name + " values (1, 'x', 'a'), (2, 'a', null), (3, 'c', null)");
  }

  @Test
  void aRepairOfOneTableMendsTheRow() {
    givenTarget("copy");
    serve(table("items"));
    job(intoCopy().repair());

    runs();

    assertCopied();
  }

  @Test
  void aRepairOfAGroupMendsTheRow() {
    givenTarget("items");
    job(intoDatabase().repair());

    becomesEqual();
  }

  @Test
  void aRepairOfAGroupMendsATableThatHadNoDifference() {
    db.execute(
        "create table notes (id int primary key, code text)", "insert into notes values (1, 'a')");
    givenTarget("items");
    warehouse.execute(
        "create table notes (id int primary key, code text references items (code) on update set"
            + " null)",
        "insert into notes values (1, 'a')");
    job(intoDatabase().repair());

    becomesEqual();
  }

  @Test
  void aMirrorNoticesTheCascadeOfAPassingValue() {
    warehouse.execute(
        "create table items" + COLUMNS.formatted("items").replace("cascade", "set null"));
    job(mirror());
    becomesEqual();
    db.execute("update items set code = translate(code, 'ab', 'ba') where id > 1");

    becomesEqual();
  }

  @Test
  void anUpsertCountsTheRowOfAnEarlierPageAsAltered() {
    givenTarget("copy");
    db.execute("insert into items select generate_series(-98, 0)");
    serve(table("items"));
    job(intoCopy().pageSize(100).lanes(1));

    assertThat(leavesDifferences().last().altered()).isOne();

    runs();
    assertCopied();
  }
}
