package io.pagekeel.internal.activities.tables.fullschema;

import static org.assertj.core.api.Assertions.assertThat;

import io.pagekeel.internal.testing.Dumps;
import io.pagekeel.internal.workflows.TableMethod;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A policy that is copied along with FORCE applies to the role that owns the target's tables. */
class ForcedRowSecurityIT extends FullSchemaScenario {
  @ParameterizedTest
  @ValueSource(strings = {"id < 5", "id = current_setting('app.user')::int"})
  void aRefreshGetsPastThePolicy(String policy) {
    db.execute("drop policy everyone on orders");
    for (String table : List.of("users", "orders", "events", "events_rest")) {
      db.execute(
          "alter table " + table + " enable row level security, force row level security",
          "create policy own on " + table + " using (" + policy + ")");
    }
    becomesTheSame();
    db.execute(
        "update users set name = 'other' where id > 30",
        "delete from events where user_id = 7",
        "delete from users where id = 7",
        "insert into users (email) values ('new@corp.test')",
        "create table notes (id int primary key, user_id int references users)",
        "insert into notes values (1, 41)");
    warehouse.execute("insert into users (id, email) values (900, 'own@corp.test')");
    becomesTheSame();

    warehouse.execute("update users set name = 'own' where id = 20");
    becomesTheSame();
    assertThat(tableOf(becomesTheSame(), "users").methods()).containsExactly(TableMethod.CHANGES);

    serve(everyTable().withSchema().exclude("users.password_hash").mask("users.name", "hash"));
    runs();
    assertThat(Dumps.whole(warehouse)).doesNotContain("secret hash", "secret name");
  }

  @Test
  void rowsThatAPolicyHidesAreNotTakenForAnEmptyTable() {
    asOwner(
        "create table users (id int primary key); insert into users values (1); alter table users"
            + " enable row level security, force row level security");

    stops("target_not_empty");
  }
}
