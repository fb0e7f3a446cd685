package io.pagekeel.internal.activities.tables.fullschema;

import io.pagekeel.internal.endpoint.fixture.TestDataset;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Rows that take each other's places in the source, or move between its partitions. */
class MovedRowsIT extends FullSchemaScenario {
  private static final String OUT_OF_DEFAULT =
      "create table moved (like visits); with gone as (delete from visits_rest where id < 15"
          + " returning *) insert into moved table gone; alter table visits attach partition moved"
          + " for values from (10) to (15)";
  private static final String SPLIT =
      "alter table visits detach partition visits_old; create table moved partition of visits for"
          + " values from (5) to (10); with gone as (delete from visits_old where id >= 5 returning"
          + " *) insert into moved table gone; alter table visits attach partition visits_old for"
          + " values from (0) to (5)";

  @ParameterizedTest
  @ValueSource(strings = {OUT_OF_DEFAULT, SPLIT})
  void theCopyFollowsRowsIntoANewPartition(String migration) {
    String key =
        "alter table photos add constraint taken foreign key (visit) references visits on delete"
            + " cascade";
    db.execute(
        "create table visits (id int primary key, place text) partition by range (id)",
        "create table visits_old partition of visits for values from (0) to (10)",
        "create table visits_rest partition of visits default",
        "insert into visits select n, 'place ' || n from generate_series(1, 30) n",
        "create trigger audited after insert or delete on visits for each row execute function"
            + " audit()",
        "create table photos (visit int primary key)",
        "insert into photos select id from visits",
        key);
    becomesTheSame();

    db.execute("alter table photos drop constraint taken", migration, key);

    becomesTheSame();
    assertEqual("moved");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "create table stays (id int primary key, first int, last int, exclude using gist"
            + " (int4range(first, last) with &&))",
        "create table stays (id int primary key, first int not null, last int not null check (first"
            + " < last), constraint apart exclude using gist (int4range(first, last) with &&));"
            + " comment on constraint apart on stays is 'One at a time'; create table guests (stay"
            + " int references stays on delete cascade)",
        "create table stays (id int primary key, first int, last int) partition by range (id);"
            + " create table all_stays partition of stays default; alter table all_stays add"
            + " exclude using gist (int4range(first, last) with &&) where (last > 0)"
      })
  void rowsShiftAndSwapUnderAnExclusionConstraint(String table) {
    db.execute(
        table, "insert into stays select n, 10 * n, 10 * n + 10 from generate_series(1, 20) n");
    becomesTheSame();

    db.execute(
        "update stays set first = first + 1005, last = last + 1005",
        "update stays set first = first - 1000, last = last - 1000");
    becomesTheSame();

    db.execute(
        "update stays set first = first + 1000, last = last + 1000 where id < 3",
        "update stays set first = 35 - 10 * id, last = 45 - 10 * id where id < 3");
    becomesTheSame();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"select", "create table guests (stay int references stays on delete cascade)"})
  void soTheyDoForARoleThatDoesNotOwnTheCopy(String other) {
    inBoth(
        "create table stays (id int primary key, during int4range not null, exclude using gist"
            + " (during with &&))",
        other);
    db.execute(
        "insert into stays select n, int4range(10 * n, 10 * n + 10) from generate_series(1, 20) n");
    warehouse.execute("grant all on stays to public");
    serve(TestDataset.tables("stays"));
    job(mirror().database(owner));
    runs();

    db.execute(
        "update stays set during = 'empty'",
        "update stays set during = int4range(215 - 10 * id, 225 - 10 * id)");
    runs();

    assertEqual("stays");
  }
}
