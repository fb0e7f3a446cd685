package io.pagekeel.internal.starter.lake;

import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import io.pagekeel.internal.activities.iceberg.catalog.TablePlace;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.testing.Duck;
import io.pagekeel.internal.workflows.JobStatus;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.avro.file.DataFileStream;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.iceberg.expressions.Expressions;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What a lake holds after the source has changed. */
class IcebergIT extends IcebergScenario {
  /** Text that does not compress, so that some dozens of rows fill a data file. */
  private static final String LARGE =
      "(select string_agg(md5(n || '-' || m), '') from generate_series(1, 6000) m)";

  private void largeItems(int from, int to) {
    db.execute(
        "create table if not exists items (id int primary key, note text)",
        "insert into items select n, "
            + LARGE
            + " from generate_series("
            + from
            + ", "
            + to
            + ") n");
  }

  @Test
  void deletesAndUpdatesArriveInOneSnapshotOfOneInstant() {
    db.items(100);
    db.execute(
        "create table other (like items including all)",
        "create table keyless as select id % 3 id, note from items",
        "create table steady as table items",
        "insert into other table items");
    mirror();
    sync();
    db.execute(
        "delete from items where id in (10, 500, 1000)",
        "update other set note = 'new' where id = 200",
        "insert into keyless values (1, 'note 1')");

    JobStatus second = sync();

    for (String name : List.of("items", "other", "keyless")) {
      assertEqual(name);
      assertThat(snapshots(name)).isEqualTo(2);
      assertThat(table(name).currentSnapshot().summary())
          .containsEntry("pagekeel.as_of", second.last().asOf());
    }
    assertThat(snapshots("steady")).isEqualTo(1);
  }

  @Test
  void theRowsOfAChildByInheritanceArriveOnce() {
    db.items(10);
    db.execute(
        "create table heir () inherits (items)", "insert into heir select * from items limit 3");
    mirror();

    sync();

    assertThat(read("items", "id")).hasSize(10);
    assertEqual("heir");
  }

  @Test
  void aRunThatFindsTheSameRowsWritesNothingButItsLedger() throws IOException {
    db.items(100);
    db.execute("create table empty (id int primary key, note text)");
    mirror(", where: {empty: \"now() > '2000-01-01'\"}", "", "");
    sync();
    List<String> before = files("lake/public/**");

    assertThat(sync().last().asOf()).isNotNull();
    db.execute("update items set note = note");
    sync();

    assertThat(files("lake/public/**")).isEqualTo(before);
    assertEqual("empty");
    assertThat(files("lake/.pagekeel/**/rows/*")).isEmpty();
  }

  @Test
  void onlyTheFilesWithAChangeAreWrittenAgain() {
    largeItems(1, 200);
    mirror();
    sync();
    List<String> first = dataFiles("items");

    db.execute("delete from items where id = 100");
    sync();

    assertThat(first).hasSizeGreaterThan(3);
    assertThat(dataFiles("items"))
        .hasSameSizeAs(first)
        .filteredOn(file -> !first.contains(file))
        .hasSize(1);
    assertEqual("items");
  }

  @Test
  void appendingLeavesNoTrailOfSmallFilesOrPages() {
    db.items(5);
    mirror();
    for (int run = 1; run <= 25; run++) {
      db.execute(
          "insert into items (id, note) select max(id) + n, 'x' from items, generate_series(1, 7) n"
              + " group by n");
      sync();
    }

    assertEqual("items");
    assertThat(dataFiles("items")).hasSize(1);
    assertThat(verified("items").pages()).isLessThanOrEqualTo(21);
  }

  @Test
  void pagesThatDeletesHaveEmptiedAreCutAnew() {
    db.items(400);
    mirror("", "", ", max_delete: 100%");
    sync();
    db.execute("delete from items where id > 100");
    sync();
    assertEqual("items");
    sync();
    assertThat(snapshots("items")).isEqualTo(2);

    db.execute("delete from items where id = 10");
    sync();

    assertThat(verified("items").pages()).isEqualTo(1);
    db.execute("delete from items");
    sync();
    assertEqual("items");
  }

  @Test
  void randomChangesAlwaysArrive() {
    Random random = new Random(27);
    db.items(60);
    mirror("", "", ", max_delete: 100%, lanes: 3");
    for (int round = 0; round < 25; round++) {
      int from = random.nextInt(1200) - 100;
      String keys = from + " and " + (from + random.nextInt(200));
      db.execute(
          switch (random.nextInt(4)) {
            case 0 -> "delete from items where id between " + keys;
            case 1 -> "update items set note = '" + round + "' where id between " + keys;
            case 2 ->
                "update items set id = -id - 5000 * " + (round + 1) + " where id between " + keys;
            default ->
                "insert into items (id, note) select n, 'new' from generate_series("
                    + keys.replace(" and", ",")
                    + ", 7) n on conflict do nothing";
          });
      sync();
      assertEqual("items");
    }
  }

  @Test
  void aColumnKeepsItsFieldIdThroughARenameAndAWidening() {
    db.execute(
        "create table items (id int primary key, note text, a numeric(5,2), b real, gone int, tags"
            + " int[], kind int)",
        "insert into items values (1, 'x', 1.5, 2, 3, '{4}', 5)");
    mirror();
    sync();

    db.execute(
        "alter table items rename a to c",
        "alter table items rename b to a",
        "alter table items alter c type numeric(20,2), alter a type float8, alter id type bigint,"
            + " alter tags type bigint[], alter kind type text, drop gone",
        "alter table items add gone int default 7");
    sync();

    assertThat(table("items").schema().columns())
        .map(field -> field.fieldId() + " " + field.name() + " " + field.type())
        .containsExactly(
            "1 id long",
            "2 note string",
            "3 c decimal(20, 2)",
            "4 a double",
            "6 tags list<long>",
            "9 kind string",
            "10 gone int");
    assertThat(snapshots("items")).isEqualTo(2);
    assertEqual("items");
    db.execute("alter table items rename note to \"the.note\"");
    sync();
    assertThat(table("items").schema().findColumnName(2)).isEqualTo("the.note");
    assertPyicebergFindsItEqual(Map.of());
  }

  @Test
  void pyicebergReadsEveryKindOfValue() {
    db.execute(
        "create type mood as enum ('sad', 'ok')",
        "create table kinds (id uuid primary key, s smallint, b boolean, f real, d float8, small"
            + " numeric(4,1), mid numeric(18,3), wide numeric(30,10), free numeric, day date, at"
            + " timestamptz, local timestamp, t time, i interval, bytes bytea, doc jsonb, m mood,"
            + " pad char(3), names text[], \"Odd name\" int[])",
        "insert into kinds values (gen_random_uuid(), -5, true, 'NaN', -0.0, -1.5, 123456.789,"
            + " -0.0000000001, 1::numeric / 3, '1969-12-31', now(), now(), '12:00', '1 mon',"
            + " '\\x00ff', 'null', 'ok', 'a', '{\"ü\",NULL}', '{}')",
        "insert into kinds (id) values (gen_random_uuid())");
    mirror();
    sync();

    assertThat(verified("kinds").rows()).isEqualTo(2);
    assertPyicebergFindsItEqual(Map.of());
  }

  @Test
  void readersSkipFilesByTheirBoundsAndMissNoRow() {
    largeItems(1, 150);
    db.execute("alter table items add amount numeric(12,2)", "update items set amount = id - 75.5");
    mirror();
    sync();

    assertThat(table("items").newScan().filter(Expressions.equal("id", 150)).planFiles())
        .hasSize(1);
    assertThat(
            table("items")
                .newScan()
                .filter(Expressions.lessThan("amount", new BigDecimal("-74.00")))
                .planFiles())
        .hasSize(1);
    assertThat(table("items").newScan().filter(Expressions.isNull("amount")).planFiles()).isEmpty();
  }

  @Test
  void aValueThatIsMaskedOrDeletedGoesWithItsSnapshot() throws Exception {
    db.items(20);
    db.execute("update items set note = 'a-secret' where id = 10");
    mirror();
    sync();
    String secret = dataFiles("items").get(0);
    mirror(", mask: {items.note: hash}", "", "");
    sync();
    assertThat(Path.of(secret)).exists();

    mirror(", mask: {items.note: hash}", ", keep_snapshots: 1ms", "");
    sync();

    assertThat(snapshots("items")).isEqualTo(1);
    assertThat(files("lake/public/items/data/*")).hasSize(1);
    assertThat(files("lake/public/items/metadata/*.{avro,proof}"))
        .allMatch(file -> file.contains(verified("items").plan().pass()));
    assertThat(read("items", "note")).hasSize(20).doesNotContain("a-secret");
    db.execute("alter table items rename note to memo");
    mirror(", mask: {\"*.note*\": hash}", "", "");
    db.execute("create table other (id int primary key, note text)");
    fails(ErrorCode.TARGET_MISMATCH).contains("--mask public.items.memo=hash");
  }

  /** The text of every file in the lake, with manifests and data files unpacked. */
  private String everythingStored() throws IOException {
    StringBuilder text = new StringBuilder();
    for (String name : files("lake/**")) {
      Path file = user.file(name);
      if (name.endsWith(".avro")) {
        try (DataFileStream<Object> entries =
            new DataFileStream<>(Files.newInputStream(file), new GenericDatumReader<>())) {
          entries.forEach(text::append);
        }
      } else if (name.endsWith(".parquet")) {
        text.append(Duck.column("select t::text from '" + file + "' t"));
      } else if (Files.isRegularFile(file)) {
        text.append(Files.readString(file));
      }
    }
    return text.toString();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "update items set note = 'new' where id = 'k15' | | zz-secret",
        "select | , mask: {items.note: hash} | zz-secret",
        "select | , exclude: [items.note] | zz-secret",
        "alter table items drop note | | zz-secret",
        "delete from items where id = 'k20' | | k20",
        "delete from items where id = 'k45' | | k45",
        "update items set id = 'k99' where id = 'k30' | | k30",
        "delete from items | | k45"
      })
  void anExpiredValueIsInNoFile(String change, @Nullable String rules, String value)
      throws IOException {
    db.execute(
        "create table items (id text primary key, note text)",
        "insert into items select 'k' || n, 'note' from generate_series(11, 45) n",
        "update items set note = 'zz-secret' where id = 'k15'",
        "create table other as select 1 id");
    // Quotes tell it from the same letters in a signature.
    String quoted = "\"" + value;
    mirror();
    sync();
    assertThat(everythingStored()).contains(quoted);

    db.execute(change);
    mirror(requireNonNullElse(rules, ""), ", keep_snapshots: 1ms", ", max_delete: 100%");
    sync();
    sync();

    assertThat(everythingStored()).doesNotContain(quoted);
    assertThat(verified("items").rows()).hasToString(db.value("select count(*) from items"));
  }

  @Test
  void aTextKeyKeepsItsFilesWhileTheEndsOfItsPagesAreRows() {
    largeItems(101, 250);
    db.execute("alter table items alter id type text");
    mirror();
    sync();
    List<String> first = dataFiles("items");

    db.execute("delete from items where id = '105'");
    sync();

    assertThat(first).hasSizeGreaterThan(2);
    assertThat(dataFiles("items")).filteredOn(file -> !first.contains(file)).hasSize(1);
    assertEqual("items");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void theLabelsOfAKeyMayChange(boolean afterARefusedRun) {
    db.execute(
        "create type mood as enum ('a', 'b', 'c')",
        "create table items (note text, id int, m mood, primary key (m, id))",
        "insert into items select m, n, m from unnest(enum_range(null::mood)) m, generate_series(1,"
            + " 25) n");
    mirror();
    sync();

    for (String renames : List.of("a z", "b t,c b,t c")) {
      if (afterARefusedRun) {
        mirror();
        db.execute("delete from items where id > (select max(id) - 8 from items)");
        fails(ErrorCode.TOO_MANY_DELETES);
      }
      for (String rename : Splitter.on(',').split(renames)) {
        db.execute("alter type mood rename value '" + rename.replace(" ", "' to '") + "'");
      }
      mirror("", "", ", max_delete: 100%");
      sync();

      assertThat(read("items", "concat(m, id, note)"))
          .containsExactlyInAnyOrderElementsOf(db.column("select concat(m, id, note) from items"));
    }
  }

  @Test
  void expiryKeepsTheFilesThatTheCurrentSnapshotHasInherited() {
    largeItems(1, 120);
    mirror("", ", keep_snapshots: 1ms", "");
    for (int id : List.of(1, 60, 120)) {
      db.execute("update items set note = 'new' where id = " + id);
      sync();
    }
    sync();

    assertThat(snapshots("items")).isEqualTo(1);
    assertThat(TablePlace.list(place("items").data())).hasSameSizeAs(dataFiles("items"));
    assertEqual("items");
  }

  @Test
  void aWindowMoves() {
    db.items(30);
    db.execute(
        "create table edge (id int primary key, note text)", "insert into edge values (100)");
    mirror(", where: {items: \"id > (select id from edge)\"}", "", "");
    sync();
    db.execute("update edge set id = 110");
    sync();

    assertThat(read("items", "min(id) || ' ' || count(*)")).containsExactly("120 19");
  }
}
