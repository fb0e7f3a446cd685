package io.pagekeel.internal.endtoend.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.pagekeel.internal.testing.Needs;
import io.pagekeel.internal.testing.OwnPostgres;
import io.pagekeel.internal.testing.Program;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The full schema, with what only PostgreSQL 18 has. */
class Postgres18StagingIT extends SyncScenario {
  private String programs;
  private OwnPostgres source;
  private OwnPostgres target;

  @BeforeEach
  void servers() throws IOException {
    programs = System.getenv("PAGEKEEL_TESTS_POSTGRES_18");
    Needs.assume(programs != null, "PostgreSQL 18's programs in PAGEKEEL_TESTS_POSTGRES_18");
    source = user.closedAtEnd(new OwnPostgres(user.file("source"), Optional.of(Path.of(programs))));
    target = user.closedAtEnd(new OwnPostgres(user.file("target"), Optional.of(Path.of(programs))));
    user.environment.put("PATH", programs + File.pathSeparator + System.getenv("PATH"));
  }

  private void becomesTheSame(String sourceUrl) {
    user.pagekeel("sync", sourceUrl, target.url(), "--full-schema", "--max-delete", "100%")
        .succeeded();
    assertThat(schema(target.url())).containsExactlyElementsOf(schema(sourceUrl));
  }

  private List<String> schema(String url) {
    ProcessBuilder dump =
        new ProcessBuilder(
            programs + "/pg_dump",
            "--schema-only",
            "--no-owner",
            "--no-privileges",
            "--exclude-schema=pagekeel_ledger",
            url);
    try (Program program = new Program(dump)) {
      return program
          .end()
          .succeeded()
          .out()
          .lines()
          .filter(line -> !line.matches("|--.*|\\\\(un)?restrict .*"))
          .toList();
    }
  }

  @Test
  void aTableWhoseKeyIsWithoutOverlapsIsRefreshed() {
    source.execute(
        "create table rates (room int4range, during int4range, price int, primary key (room, during"
            + " without overlaps))",
        "create table stays (id int primary key, room int4range, during int4range, unique (room,"
            + " during without overlaps), foreign key (room, period during) references rates)",
        "insert into rates select '[1,2)', int4range(10 * n, 10 * n + 10), n from"
            + " generate_series(0, 9) n",
        "insert into stays values (1, '[1,2)', '[5,25)'), (2, '[1,2)', '[25,45)')");
    becomesTheSame(source.url());

    source.execute(
        "delete from stays",
        "delete from rates where price < 2",
        "insert into rates values ('[1,2)', '[0,15)', 50), ('[1,2)', '[15,20)', 60)",
        "update rates set price = 70 where price = 5",
        "insert into stays values (2, '[1,2)', '[5,25)'), (1, '[1,2)', '[25,45)')");
    becomesTheSame(source.url());

    assertThat(target.rows("rates")).isEqualTo(source.rows("rates"));
    assertThat(target.rows("stays")).isEqualTo(source.rows("stays"));
  }

  @Test
  void aGeneratedColumnGetsItsNewExpression() {
    source.execute(
        "create table t (id int primary key, kept int generated always as (id * 2) stored, shown"
            + " int generated always as (id * 3), last int) partition by range (id)",
        "create table rest partition of t default",
        "create view v as select last from t",
        "insert into t values (1), (2)");
    becomesTheSame(source.url());

    source.execute(
        "alter table t alter kept set expression as (id * 5), alter shown set expression as (id *"
            + " 7)");
    becomesTheSame(source.url());

    assertThat(target.rows("t")).isEqualTo(source.rows("t"));
  }

  @Test
  void notNullConstraintsHaveTheSourcesNames() {
    source.execute(
        "create table t (id int primary key, a int constraint filled not null, b int)",
        "insert into t values (1, 1, 1)");
    becomesTheSame(source.url());

    source.execute(
        "alter table t rename constraint filled to given",
        "alter table t add constraint also not null b",
        "alter table t rename to u");
    becomesTheSame(source.url());
  }

  @Test
  void thoseOfAnOlderSourceHaveTheUsualNames() {
    db.execute(
        "create table t (id serial primary key, a int not null, b int generated always as"
            + " identity)",
        "create table p (id int primary key) partition by range (id)",
        "create table rest partition of p default");
    becomesTheSame(db.url());

    db.execute(
        "alter table t rename to u",
        "alter table u rename a to c",
        "create table t (id int primary key)");
    becomesTheSame(db.url());
  }
}
