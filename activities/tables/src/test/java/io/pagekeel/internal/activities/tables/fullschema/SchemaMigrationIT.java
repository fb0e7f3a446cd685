package io.pagekeel.internal.activities.tables.fullschema;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Each kind of migration, between two runs of a mirror with the full schema. */
class SchemaMigrationIT extends FullSchemaScenario {

  @ParameterizedTest
  @ValueSource(
      strings = {
        "create index by_status on orders (status); drop index users_by_slug",
        "drop index users_by_slug; create index users_by_slug on users (name desc); alter index"
            + " events_by_user rename to by_user",
        "drop index events_by_user; create index events_by_user on events (user_id, day)",
        "update users set name = 'n' || id; alter table users add unique (name), add check (name"
            + " like 'n%'), alter name set not null",
        "alter table users drop constraint users_attrs_check, drop constraint users_email_key,"
            + " alter email drop not null; update users set attrs = '{}', email = case when id > 3"
            + " then 'same' end",
        "alter table orders drop constraint orders_user_id_fkey; update orders set user_id = 999"
            + " where total = 99; alter table orders add foreign key (user_id) references users not"
            + " valid",
        "delete from orders where total <= 50; alter table orders validate constraint large",
        "alter table users drop constraint users_pkey cascade; alter table users add primary key"
            + " (email)",
        "alter table orders drop constraint orders_pkey; alter table orders add code uuid primary"
            + " key default gen_random_uuid()",
        "alter table \"Back Office\".\"Audit log\" add id serial primary key",
        "alter table users alter mood set default 'busy', alter name set default slug('X'), alter"
            + " updated_at drop default; alter table events alter day set default current_date",
        "create or replace function slug(name text) returns text language sql immutable as 'select"
            + " lower(name)'; drop aggregate glued(text)",
        "drop function slug cascade; create function slug(other text) returns varchar language sql"
            + " immutable as 'select other'; create index users_by_slug on users (slug(name))",
        "drop function newest; create function oldest() returns int language sql begin atomic"
            + " select min(id) from users; end",
        "drop view big_spenders; create or replace view spenders as select id, name, 0::numeric as"
            + " total, email from users; create view few as table spenders",
        "drop materialized view totals; create materialized view totals as select count(*) from"
            + " spenders; create materialized view more as table totals",
        "drop trigger stamped on users; alter table events disable trigger audited; create trigger"
            + " again after delete on users for each statement execute function audit()",
        "alter table users rename to people",
        "alter table users rename to people; alter table people drop constraint users_attrs_check;"
            + " update people set attrs = '{}'",
        "alter table users rename to swapping; alter table orders rename to users; alter table"
            + " swapping rename to orders",
        "alter table users rename to users_old; create table users (id int primary key); insert"
            + " into users values (1)",
        "create schema sales; alter table orders set schema sales; alter table events_2026 rename"
            + " to last_year; alter schema \"Back Office\" rename to office",
        "create table fresh (like orders including all); insert into fresh (user_id, total) values"
            + " (1, 70); drop table orders cascade; alter table fresh rename to orders",
        "alter table users rename name to full_name; alter table events rename day to happened",
        "alter table users rename name to x; alter table users rename password_hash to name; alter"
            + " table users rename x to password_hash",
        "alter table users drop password_hash; alter table users add password_hash int default 5",
        "alter table users add age int not null default 30; alter table events add note text; alter"
            + " table orders add tripled bigint generated always as (total * 3) stored",
        "alter table users drop name cascade; alter table orders drop total cascade; alter table"
            + " events drop user_id",
        "drop view spenders cascade; alter table users alter id type bigint; alter sequence"
            + " users_id_seq as bigint; alter table orders alter user_id type bigint; create view"
            + " spenders as select id from users",
        "alter table users alter password_hash type int using id; alter table users alter nick type"
            + " varchar(9) collate \"C\"",
        "alter table orders alter doubled drop expression; update orders set doubled = 1 where"
            + " total > 60",
        "alter type mood add value 'glad' before 'busy'",
        "alter type mood rename value 'calm' to 'quiet'",
        "alter type mood rename to old; create type mood as enum ('busy', 'new'); drop index"
            + " users_by_slug; alter table users alter mood drop default, alter mood type mood"
            + " using 'new'; drop type old",
        "alter type mood rename to temper; alter type place add attribute zip int; alter sequence"
            + " tickets rename to numbers",
        "alter domain cents add constraint small check (value < 1000); alter domain cents set"
            + " default 5",
        "alter sequence tickets increment 5 cycle maxvalue 9000; alter table orders alter id set"
            + " generated by default",
        "alter table users alter id drop default; drop sequence users_id_seq; alter table users"
            + " alter id add generated always as identity (start 41)",
        "create table events_2025 (like events); create unique index own_name on events_2025 (id,"
            + " day); create index other_name on events_2025 (user_id); drop index own_name; alter"
            + " table events attach partition events_2025 for values from ('2025-01-01') to"
            + " ('2026-01-01'); insert into events (day) values ('2025-05-05')",
        "alter table events detach partition events_2026",
        "drop table events_2026",
        "drop table orders cascade; create table notes (id serial primary key, user_id int"
            + " references users); insert into notes (user_id) values (1)",
        "comment on table users is 'Others'; comment on column users.name is null; comment on index"
            + " users_by_slug is 'New'",
        "drop policy everyone on orders; alter table orders disable row level security; alter table"
            + " users reset (fillfactor), replica identity full, alter name set statistics 7",
        "create extension pg_trgm; create index fuzzy on users using gin (name gin_trgm_ops);"
            + " create statistics pairs on user_id, status from orders"
      })
  void theCopyFollows(String migration) {
    runs();
    for (String statement : migration.split("; (?!end)", -1)) {
      db.execute(statement);
    }

    becomesTheSame();

    List<String> settled = catalogue();
    runs();
    assertThat(catalogue()).isEqualTo(settled);
  }

  @Test
  void aRenamedTableKeepsItsRows() {
    runs();
    String file = warehouse.value("select pg_relation_filenode('users')");
    db.execute("alter table users rename to people");

    becomesTheSame();

    assertThat(warehouse.value("select pg_relation_filenode('people')")).isEqualTo(file);
  }
}
