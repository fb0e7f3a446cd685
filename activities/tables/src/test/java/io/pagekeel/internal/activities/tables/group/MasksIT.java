package io.pagekeel.internal.activities.tables.group;

import static org.assertj.core.api.Assertions.assertThat;

import io.pagekeel.internal.activities.tables.fixture.GroupScenario;
import io.pagekeel.internal.activities.tables.fixture.TestJob;
import io.pagekeel.internal.endpoint.fixture.TestDataset;
import io.pagekeel.internal.workflows.Differences;
import io.pagekeel.internal.workflows.TableMethod;
import io.pagekeel.internal.workflows.TableStatus;
import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Masks in jobs that write to a database. */
class MasksIT extends GroupScenario {
  private static final String HASH = "[0-9a-f]{20}";

  @BeforeEach
  void users() {
    db.execute(
        "create table users (id int primary key, email varchar(60) not null unique, name text,"
            + " phone text, born date, updated_at timestamptz default now())",
        "insert into users select n, 'secret' || n || '@corp.test', 'secret name ' || n, 'secret"
            + " phone', '1980-01-01' from generate_series(1, 30) n",
        "insert into users values (31, 'secret31@corp.test', null, null, null)");
    job(mirror());
  }

  private static TestDataset masked() {
    return everyTable()
        .mask("users.email", "email")
        .mask("users.name", "hash")
        .mask("users.phone", "null")
        .mask("users.born", "value:2000-01-01");
  }

  private void assertNoOriginal() {
    for (String table :
        warehouse.column(
            "select oid::regclass from pg_class where relkind = 'r' and"
                + " relnamespace::regnamespace::text in ('public', 'pagekeel_ledger')")) {
      assertThat(warehouse.rows(table))
          .as(table)
          .noneMatch(row -> row.matches("(?s).*(secret( name| phone|\\d+@)|1980-01-01).*"));
    }
  }

  @Test
  void eachKindReplacesItsValuesAndKeepsNull() {
    serve(masked());

    runs();

    assertThat(warehouse.rows("(select email, name, phone, born from users where id < 31)"))
        .hasSize(30)
        .doesNotHaveDuplicates()
        .allMatch(
            row -> row.matches("\\(" + HASH + "@example.invalid," + HASH + ",,2000-01-01\\)"));
    assertThat(warehouse.rows("(select name, phone, born from users where id = 31)"))
        .containsExactly("(,,)");
    assertNoOriginal();
  }

  @Test
  void aComparisonFindsMaskedRowsEqual() {
    serve(masked());
    job(mirror().compareEvery(Duration.ZERO));
    runs();

    TableStatus again = tableOf(runs(), "users");

    assertThat(again.methods()).containsExactly(TableMethod.COMPARE);
    assertThat(again.result().differences()).isEqualTo(Differences.NONE);
  }

  @Test
  void equalValuesHaveEqualHashesInEveryTableAndType() {
    db.execute(
        "create extension citext",
        "create table mails (id int primary key, email text references users (email), shouted"
            + " citext, padded char(50), token uuid, raw bytea)",
        "insert into mails select id, email, upper(email), email, md5((id / 2)::text)::uuid,"
            + " int4send(id / 2) from users");
    serve(
        everyTable()
            .mask("*.email", "email")
            .mask("mails.shouted", "email")
            .mask("mails.padded", "email")
            .mask("mails.token", "hash")
            .mask("mails.raw", "hash"));

    runs();

    assertThat(
            warehouse.value(
                "select count(*) from users u join mails m on m.email = u.email and m.shouted ="
                    + " u.email and m.padded = u.email and m.id = u.id"))
        .isEqualTo("31");
    assertThat(
            warehouse.value(
                "select count(distinct token) || ' ' || count(distinct raw) from mails"))
        .isEqualTo("16 16");
    assertThat(warehouse.column("select token from mails"))
        .doesNotContainAnyElementsOf(db.column("select token from mails"));
    assertThat(warehouse.column("select raw from mails"))
        .doesNotContainAnyElementsOf(db.column("select raw from mails"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"mirror", "stamped mirror", "incremental group", "incremental table"})
  void aNewMaskOrSecretRewritesEveryRow(String kind) {
    boolean single = kind.endsWith("table");
    Supplier<TestDataset> dataset =
        () -> {
          TestDataset plain = single ? TestDataset.table("users") : everyTable();
          return kind.equals("mirror") ? plain : plain.changedAt("updated_at");
        };
    String column = single ? "email" : "users.email";
    job(
        single
            ? TestJob.intoTable("users").incremental()
            : kind.endsWith("mirror") ? mirror() : TestJob.intoDatabase().incremental());
    serve(dataset.get());
    runs();

    serve(dataset.get().mask(column, "hash"));
    runs();
    List<String> hashes = warehouse.column("select email from users");
    assertThat(hashes).hasSize(31).allMatch(email -> email.matches(HASH));

    serve(dataset.get().mask(column, "hash").maskSecret("other"));
    runs();
    assertThat(warehouse.column("select email from users")).doesNotContainAnyElementsOf(hashes);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aJobThatDeletesNothingStopsAtARowThatItCannotMask(boolean single) {
    serve(single ? TestDataset.table("users") : everyTable());
    job(single ? TestJob.intoTable("users") : TestJob.intoDatabase());
    runs();
    db.execute("delete from users where id = 1");
    serve(
        single
            ? TestDataset.table("users").mask("name", "hash")
            : everyTable().mask("users.name", "hash"));

    String advice = stop("target_mismatch");
    warehouse.execute(advice.replaceFirst(".*Run: (.*); then.*", "$1"));
    runs();

    assertThat(warehouse.column("select name from users where name is not null"))
        .hasSize(29)
        .allMatch(name -> name.matches(HASH));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          select                                                            | users.emial | hash      | no such column
          select                                                            | users.id    | value:1   | sort key
          select                                                            | users.email | null      | NOT NULL
          select                                                            | users.email | value:x   | unique
          select                                                            | users.born  | hash      | is for text
          select                                                            | users.born  | value:x   | not valid
          alter table users add zip varchar(10)                             | users.zip   | hash      | 20 characters
          alter table users add zip char(30)                                | users.zip   | email     | 36 characters
          alter table users add zip varchar(3)                              | users.zip   | value:long | 4 characters
          create domain zip as text check (value ~ '^\\d{5}$'); alter table users add zip zip | users.zip | hash | zip_check
          alter table users add low text generated always as (lower(name)) stored | users.name | hash | generated from
          create table mails (id int primary key, sender text references users (email)) | users.email | email | mails_sender_fkey
          create table mails (id int primary key, sender text references users (email)) | mails.sender | email | mails_sender_fkey
          create table admins () inherits (users)                           | users.name  | hash      | public.admins
          """)
  void aMaskThatCannotHoldIsRefusedBeforeAnyWrite(
      String setUp, String column, String mask, String cause) {
    db.execute(setUp, "create table other (id int primary key)");
    serve(everyTable().mask(column, mask));

    stops("invalid_configuration").contains(cause);

    assertThat(warehouse.column("select tablename from pg_tables where schemaname = 'public'"))
        .isEmpty();
  }

  @Test
  void aColumnThatIsGeneratedFromAnExcludedOneIsRefused() {
    db.execute("alter table users add low text generated always as (lower(name)) stored");
    serve(everyTable().exclude("users.name"));

    stops("invalid_configuration").contains("\"low\"", "generated from \"name\"");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "alter table users rename name to full_name",
        "alter table users rename to people"
      })
  void aRenameDoesNotTakeAMaskOff(String rename) {
    db.execute("create table users_too (id int primary key, name text)");
    serve(everyTable().mask("user*.name", "hash").exclude("*.email", "*.phone", "*.born"));
    runs();
    db.execute(rename);

    stops("target_mismatch").contains("former name");

    assertNoOriginal();
  }

  @Test
  void aReportShowsNoValueOfAMaskedColumnThatTheTargetStillHolds() {
    runs();
    serve(everyTable().mask("users.name", "hash"));
    job(TestJob.intoDatabase().reconcile());

    leavesDifferences();

    assertThat(reportLines()).hasSize(30).noneMatch(line -> line.contains("secret"));
  }
}
