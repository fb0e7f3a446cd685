package io.pagekeel.internal.activities.tables.group;

import static org.assertj.core.api.Assertions.assertThat;

import io.pagekeel.internal.activities.tables.fixture.GroupScenario;
import org.junit.jupiter.api.BeforeEach;

/** A mirror of tables whose rows must add up at every instant. */
abstract class BankScenario extends GroupScenario {
  static final String TOTAL =
      "select (select sum(balance) from checking) + (select sum(balance) from savings)";

  @BeforeEach
  void makeBank() {
    db.execute(
        "create table checking (id int primary key, balance int not null)",
        "create table savings (id int primary key, balance int not null)",
        "create table orders (id int primary key)",
        "create table lines (id int primary key, of int not null references orders)",
        "create table log (note text)",
        "insert into checking select n, 100 from generate_series(1, 50) n",
        "insert into savings select n, 100 from generate_series(1, 50) n",
        "insert into orders select generate_series(1, 30)",
        "insert into lines select n, n from generate_series(1, 30) n",
        "insert into log values ('begun')");
    job(mirror().pageSize(10).maxDelete(100));
  }

  void change(int n) {
    db.execute(
        ("begin; update checking set balance = balance - 7 where id = %1$d; savepoint s; update"
             + " savings set balance = balance + 7 where id = 51 - %1$d; insert into orders values"
             + " (1000 + %1$d); insert into lines values (-%1$d, 1000 + %1$d); delete from lines"
             + " where of = %1$d; delete from orders where id = %1$d; insert into log values"
             + " ('change %1$d'); commit")
            .formatted(n));
  }

  void assertConsistent() {
    assertThat(warehouse.value(TOTAL)).isEqualTo("10000");
    assertThat(
            warehouse.column(
                "select l.id from lines l full join orders o on o.id = l.of where l.id is null or"
                    + " o.id is null"))
        .isEmpty();
    assertThat(warehouse.value("select count(*) - 1 from log"))
        .isEqualTo(warehouse.value("select count(*) from orders where id > 1000"));
  }
}
