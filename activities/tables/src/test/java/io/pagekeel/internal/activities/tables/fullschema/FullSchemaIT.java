package io.pagekeel.internal.activities.tables.fullschema;

import static org.assertj.core.api.Assertions.assertThat;

import io.pagekeel.internal.testing.Dumps;
import io.pagekeel.internal.workflows.JobStatus;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FullSchemaIT extends FullSchemaScenario {
  private static final String AUDIT = "\"Back Office\".\"Audit log\"";

  @Test
  void anApplicationRunsOnTheCopy() {
    db.execute("create sequence unused", "alter sequence unused restart 500");
    becomesTheSame();

    warehouse.execute(
        "insert into users (email) values ('new@corp.test')",
        "insert into orders (user_id, total) values (41, 60)");

    assertThat(
            warehouse.value(
                "select updated_at > '2021-01-01' from users where email = 'NEW@corp.test'"))
        .isEqualTo("t");
    assertThat(warehouse.rows("(select id, doubled, status from orders where user_id = 41)"))
        .containsExactly("(101,120,new)");
    assertThat(warehouse.column("select ticket from " + AUDIT + " where note = 'INSERT'"))
        .containsExactly("120");
    assertThat(warehouse.value("select nextval('unused')")).isEqualTo("500");
  }

  @Test
  void aRunWithNoChangeRemakesNothing() {
    db.execute(
        "alter table users add kind varchar(5) check (kind in ('a', 'b'))",
        "create view kinds as select kind in ('a', 'b') as known from users");
    runs();
    List<String> before = catalogue();

    runs();

    assertThat(catalogue()).isEqualTo(before);
  }

  @Test
  void noTriggerOrRuleFiresWhileRowsAreWritten() {
    db.execute(
        "create rule noted as on update to orders do also insert into "
            + AUDIT
            + " values ('rule')",
        "alter table users enable always trigger stamped");
    becomesTheSame();
    db.execute(
        "update users set name = 'other' where id < 5",
        "update orders set status = 'paid' where total > 90",
        "delete from events where user_id = 7",
        "delete from users where id = 7",
        "update events set day = '2030-01-01' where user_id = 8");

    becomesTheSame();
  }

  @Test
  void rowsThatBreakAConstraintWhichIsNotValidAreCopiedAgain() {
    becomesTheSame();
    warehouse.execute("delete from orders where total < 10");

    becomesTheSame();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "drop index users_by_slug",
        "drop table orders cascade",
        "drop table events_rest",
        "alter table users drop column name cascade",
        "alter table users alter mood set default 'busy', alter updated_at drop not null",
        "alter table users disable trigger stamped",
        "alter table orders drop constraint orders_user_id_fkey",
        "create or replace function slug(name text) returns text language sql immutable as 'select"
            + " name'",
        "comment on table users is null"
      })
  void whatWasChangedInTheTargetIsPutRightOrNamed(String change) {
    becomesTheSame();
    asOwner(change);

    JobStatus status = completes();
    if (status.leavesDifferences()) {
      assertThat(change).contains("drop column");
      warehouse.execute(notes(status).replaceFirst("(?s).*run: (.*?;).*", "$1"));
    }

    becomesTheSame();
  }

  @Test
  void whatOnlyTheTargetHasIsKeptAndNamed() {
    becomesTheSame();
    asOwner(
        "create table fixtures (id int); insert into fixtures values (1); create index own_index on"
            + " users (name)");
    db.execute("alter table users rename to people");

    assertThat(notes(runs())).contains("the table fixtures", "own_index");

    assertThat(warehouse.rows("fixtures")).hasSize(1);
    assertThat(warehouse.value("select to_regclass('own_index')")).isNotNull();
  }

  @Test
  void aViewThatIsMadeAnewKeepsItsGrants() {
    becomesTheSame();
    asOwner("grant select on spenders, big_spenders to public");
    db.execute("drop view big_spenders", "create view big_spenders as select total from spenders");

    becomesTheSame();

    assertThat(warehouse.value("select has_table_privilege('public', 'big_spenders', 'select')"))
        .isEqualTo("t");
  }

  @Test
  void aDefinitionThatCannotBeFollowedIsNamedUntilItCanBe() {
    becomesTheSame();
    asOwner("create view own_view as select total from big_spenders");
    db.execute(
        "create or replace view big_spenders as select id, total from spenders where total > 7",
        "create extension pageinspect");

    JobStatus status = leavesDifferences();

    assertThat(status.last().schemaDifferences()).isEqualTo(2);
    assertThat(notes(status))
        .contains(
            "the view big_spenders",
            "other objects depend on it",
            "the extension pageinspect",
            "permission denied");
    leavesDifferences();
    warehouse.execute("drop view own_view", "create extension pageinspect");
    becomesTheSame();
  }

  @Test
  void theDefinitionsAreThoseOfTheRunsInstant() {
    job(fullSchema().pageSize(10));
    afterPages(
        2,
        () ->
            db.execute(
                "alter table users add late int default 7",
                "create index late on orders (status)"));

    becomesTheSame();
  }

  @Test
  void aCopyThatAPlainMirrorHasMadeGetsTheRest() {
    db.execute("drop table events, orders cascade");
    job(mirror());
    runs();
    job(mirror().fullSchema());

    becomesTheSame();
  }

  @Test
  void aTargetWithOtherRowsIsLeftAsItIs() {
    asOwner(
        "create table users (id int primary key, own text); insert into users values (1, 'mine')");
    List<String> before = Dumps.schema(warehouse);

    stops("target_not_empty");

    assertThat(Dumps.schema(warehouse)).isEqualTo(before);
  }

  @Test
  void anEndpointServesItsSchemaOnlyIfItIsToldTo() {
    serve(everyTable());

    stops("invalid_configuration").contains("full_schema: true");
  }

  @Test
  void aTableThatIsLeftOutIsEmpty() {
    serve(everyTable().withSchema().except("events"));

    runs();

    Dumps.assertSameSchema(db, warehouse);
    assertThat(warehouse.rows("events")).isEmpty();
  }

  @Test
  void aForeignKeyToRowsThatAreLeftOutIsNamed() {
    serve(everyTable().withSchema().where("users", "id < 10").where("events", "user_id < 10"));
    stops("invalid_configuration")
        .contains("orders_user_id_fkey", "Give public.orders a \"where\"");

    serve(everyTable().withSchema().except("users", "events"));
    stops("invalid_configuration").contains("orders_user_id_fkey", "Copy public.users too");

    serve(
        everyTable()
            .withSchema()
            .where("users", "id < 10")
            .where("events", "user_id < 10")
            .where("orders", "user_id < 10"));
    runs();
    Dumps.assertSameSchema(db, warehouse);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void noHiddenValueIsAnywhereInTheTarget(boolean wasCopiedBefore) {
    db.execute(
        "create materialized view names as select name, password_hash from users",
        "alter table users add token text not null default 'none'",
        "update users set token = 'secret token'");
    if (wasCopiedBefore) {
      becomesTheSame();
    }
    serve(
        everyTable()
            .withSchema()
            .mask("users.email", "email")
            .mask("users.name", "hash")
            .exclude("*.password_hash", "users.token"));

    runs();

    Dumps.assertSameSchema(db, warehouse);
    assertThat(Dumps.whole(warehouse)).doesNotContainPattern("(?i)secret(\\d| name| hash| token)");
    assertThat(warehouse.rows("(select distinct password_hash, token from users)"))
        .containsExactly("(,none)");
    assertThat(warehouse.rows("names")).hasSize(40);
  }

  @Test
  void anExcludedColumnThatNeedsAValueIsRefusedWithTheMaskToUse() {
    serve(everyTable().withSchema().exclude("users.email"));

    stops("invalid_configuration").contains("--mask public.users.email=hash");

    assertThat(warehouse.column("select tablename from pg_tables where schemaname = 'public'"))
        .isEmpty();
  }

  @Test
  void aSequenceThatTheRoleMayNotReadIsNamedUnlessItsColumnShowsItsValue() {
    db.execute("create sequence loose", "alter table orders disable row level security");
    String reader = db.reader();
    db.execute(
        "grant usage on schema \"Back Office\" to public",
        "grant select on " + AUDIT + " to public");
    serve(reader, everyTable().withSchema());

    JobStatus status = leavesDifferences();

    assertThat(status.last().schemaDifferences()).isEqualTo(1);
    assertThat(notes(status)).contains("public.loose is not set");
    assertThat(warehouse.value("select nextval('users_id_seq')")).isEqualTo("41");
  }
}
