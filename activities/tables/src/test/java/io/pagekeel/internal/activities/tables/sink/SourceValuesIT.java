package io.pagekeel.internal.activities.tables.sink;

import static io.pagekeel.internal.activities.tables.fixture.TestJob.intoCopy;
import static io.pagekeel.internal.endpoint.fixture.TestDataset.table;
import static org.assertj.core.api.Assertions.assertThat;

import io.pagekeel.internal.activities.tables.fixture.TableScenario;
import io.pagekeel.internal.testing.Needs;
import io.pagekeel.internal.testing.TestDatabase;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Sources whose catalogue promises more than they keep, and values that text can spoil. */
class SourceValuesIT extends TableScenario {

  @ParameterizedTest
  @ValueSource(
      strings = {
        "create table t (id citext not null); create unique index on t (id text_ops); insert into t"
            + " values ('a'), ('A'), ('b')",
        "create table t (id text primary key deferrable); set session_replication_role = replica;"
            + " insert into t values ('a'), ('a'), ('b')"
      })
  void aUniqueIndexThatProvesNoOrderIsNotTrusted(String table) {
    db.execute("create extension citext", table);
    serve(table("t"));
    job(intoCopy().pageSize(1));

    stops("key_not_unique");
  }

  @ParameterizedTest
  @ValueSource(strings = {"stored", "shown"})
  void anIncrementalJobOnAMaterializedViewReadsEverything(String relation) {
    db.execute(
        "create table items (id int primary key, at timestamptz default now())",
        "insert into items values (1)",
        "create materialized view stored as table items",
        "create view shown as table stored");
    serve(table(relation).key("id").changedAt("at"));
    job(intoCopy().incremental());
    db.execute("insert into items values (2)");
    runs();
    db.execute("refresh materialized view stored");

    assertThat(notes(runs())).contains("public.stored is a materialized view");
    assertCopied();
  }

  private static void useLocale(TestDatabase database, String locale) {
    String exists = "do $$ begin set lc_monetary = '%s'; exception when others then null; end $$";
    database.execute(exists.formatted(locale));
    Needs.assume(
        database.value("show lc_monetary").equals(locale),
        "this test of money needs the locale " + locale);
    database.execute("alter database " + database.name + " set lc_monetary = '" + locale + "'");
  }

  @ParameterizedTest
  @CsvSource({"es_AR.UTF-8, C", "C, es_AR.UTF-8"})
  void moneyKeepsItsAmountBetweenLocales(String source, String target) {
    useLocale(db, source);
    useLocale(warehouse, target);
    db.execute(
        "create table items (id money primary key, many money[])",
        "insert into items select n + 0.5, array[n * 1000.25] from generate_series(11, 15) n");
    serve(table("items"));
    job(intoCopy().pageSize(2));
    runs();

    String amounts = "(select id::numeric, many[1]::numeric from %s)";
    assertThat(warehouse.rows(amounts.formatted("copy")))
        .isEqualTo(db.rows(amounts.formatted("items")));
    warehouse.execute("update copy set many = array[many[1] * 100] where id = 12.5::money");
    job(intoCopy().reconcile());
    assertThat(leavesDifferences().differences().orElseThrow().changed()).isEqualTo(1);
  }

  @Test
  void moneyWithoutCentsGoesOnlyWhereItMeansTheSame() {
    useLocale(db, "ja_JP.UTF-8");
    db.execute(
        "create table items (id int primary key, price money)",
        "insert into items values (1, 1250)");
    serve(table("items"));
    job(intoCopy());
    stops("target_mismatch").contains("lc_monetary");

    useLocale(warehouse, "ja_JP.UTF-8");
    completes();
    assertThat(warehouse.value("select price::numeric from copy")).isEqualTo("1250");
  }

  @ParameterizedTest
  @CsvSource({"'app, public', public", "public, 'app, public'", "public, public"})
  void aNameStandsForTheSameTableUnderAnySearchPath(String source, String target) {
    for (TestDatabase each : List.of(db, warehouse)) {
      each.execute(
          "create schema app",
          "create type app.kind as enum ('x')",
          "create domain app.holder as regclass",
          "create table app.orders (); create table orders (); create table app.alone ()",
          "create table items (id int primary key, kind app.kind, one app.holder, many"
              + " regclass[])");
    }
    db.execute(
        "insert into items select n, 'x', name, array[name] from"
            + " unnest('{app.orders,public.orders,app.alone}'::regclass[]) with ordinality u (name,"
            + " n)",
        "alter database " + db.name + " set search_path = " + source);
    warehouse.execute(
        "alter table items rename to copy",
        "alter database " + warehouse.name + " set search_path = " + target);
    serve(table("items"));

    job(intoCopy());
    runs();
    assertThat(warehouse.rows("copy")).isEqualTo(db.rows("items"));

    warehouse.execute("update copy set one = 'public.orders' where id = 1");
    job(intoCopy().repair());
    assertThat(run().differences().orElseThrow().repaired()).isEqualTo(1);
    assertThat(warehouse.rows("copy")).isEqualTo(db.rows("items"));
  }

  private TestDatabase eucJp(String... keys) {
    TestDatabase source = closedAtEnd(TestDatabase.inEncoding("EUC_JP"));
    source.execute("create table items (id int, word text primary key)");
    for (int i = 0; i < keys.length; i++) {
      source.execute(
          "insert into items values (" + i + ", convert_from('\\x" + keys[i] + "', 'EUC_JP'))");
    }
    return source;
  }

  @Test
  void twoKeysThatAreOneInUtf8ReachNoTable() {
    TestDatabase source = eucJp("a4a2", "adf0", "b0a1");
    serve(source.url(), table("items"));
    job(intoCopy().pageSize(1));
    assertThat(completes().totals().rows()).isEqualTo(3);

    source.execute("insert into items values (9, convert_from('\\xa2e2', 'EUC_JP'))");
    stops("key_not_unique").contains("≒");
  }

  @Test
  void anAppendDoesNotDoubleARowWithNullInItsKey() {
    db.execute("create table items (id int unique)", "insert into items values (1), (null)");
    warehouse.execute("create table copy (id int unique)");
    serve(table("items").key("id"));
    job(intoCopy().append());
    completes();
    db.execute("update items set id = 2 where id = 1");

    stops("key_not_unique");

    assertThat(warehouse.value("select count(*) from copy where id is null")).isEqualTo("1");
  }
}
