package io.pagekeel.internal.starter.lake;

import static io.pagekeel.internal.testing.Failures.assertFails;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.pagekeel.internal.activities.engine.dates.DatedJob;
import io.pagekeel.internal.activities.engine.history.RunRecord;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.starter.run.HistoryRecorder;
import io.pagekeel.internal.testing.Exports;
import io.pagekeel.internal.testing.MockServer;
import io.pagekeel.internal.workflows.JobActivities;
import io.pagekeel.internal.workflows.JobId;
import io.pagekeel.internal.workflows.JobState;
import io.pagekeel.internal.workflows.JobStatus;
import io.pagekeel.internal.workflows.RunTrace;
import io.pagekeel.internal.workflows.StartRequest;
import io.pagekeel.internal.workflows.TableStatus;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DatesIT extends LakeScenario {
  private static final String DATASET =
      "table: items, filters: {since: {column: at, op: \">=\"}, before: {column: at, op: \"<\"},"
          + " through: {column: at, op: \"<=\"}, day: {}, note: {}}";
  private static final String YESTERDAY = ", filters: {since: \"{date-1d}\", before: \"{date}\"}";
  private static final String TODAY = ", filters: {since: \"{date}\", before: \"{date+1d}\"}";
  private static final String DAILY = "to: {file: \"dt={date-1d}/data.parquet\"}";

  /** The names of these zones have the sign of their offset reversed. */
  private final ZoneId nearNoon =
      ZoneId.of("Etc/GMT%+d".formatted(LocalTime.now(ZoneOffset.UTC).getHour() - 12));

  /** One row for each hour of January to March. */
  @BeforeEach
  void givenRows() {
    db.execute(
        "create table items (id int primary key, at timestamptz, day date, note text)",
        "insert into items select n, at, at, 'x' from generate_series(0, 2159) n, lateral (select"
            + " timestamptz '2026-01-01 00:00Z' + n * interval '1 hour' as at) t");
  }

  private JobStatus tick(String at) {
    return run(new StartRequest(false, false, false, null, null, null, at));
  }

  private static List<String> dates(JobStatus status) {
    return status.tables().stream().map(TableStatus::table).toList();
  }

  @Test
  void aDayIsThatOfTheJobsZone() {
    configure(DATASET, YESTERDAY, DAILY + ", time_zone: Europe/Berlin");

    JsonNode result = launch("--date", "2026-03-30").succeeded().json();

    // Berlin's clocks went forward that day.
    assertThat(result.path("rows").asInt()).isEqualTo(23);
    assertThat(result.at("/dates/0/date").asText()).isEqualTo("2026-03-30");
    assertThat(duck("select min(\"at\") from FILE", "dt=2026-03-29/data.parquet"))
        .containsExactly("2026-03-28 23:00:00+00");
  }

  private String daysAgo(int days) {
    return LocalDate.now(nearNoon).minusDays(days).toString();
  }

  /** Configures a job in a zone whose day does not end during the test, with rows up to today. */
  private void nightly(String filters, String rest) {
    db.execute("update items set day = null, at = now() - id * interval '1 hour'");
    configure(DATASET, filters, rest + ", time_zone: " + nearNoon);
  }

  private Path calendarFile() throws IOException {
    return user.file(files("**/calendar.json").get(0));
  }

  private void editCalendar(String member, String value) throws IOException {
    ObjectNode calendar = (ObjectNode) Exports.json(Files.readString(calendarFile()));
    Files.writeString(calendarFile(), calendar.put(member, value) + "\n");
  }

  /** As if the job had had its first run so many days ago. */
  private void firstRan(int days) throws Exception {
    runFor(daysAgo(days));
    editCalendar("due_from", daysAgo(days - 1));
  }

  /** As if each run so far had been a day earlier, and for the date before. */
  private void aDayPasses() throws IOException {
    String earlier =
        Pattern.compile("\\d{4}-\\d\\d-\\d\\d")
            .matcher(Files.readString(calendarFile()))
            .replaceAll(date -> LocalDate.parse(date.group()).minusDays(1).toString());
    Files.writeString(calendarFile(), earlier);
  }

  @Test
  void aFirstNightThatNeverReachedTheLedgerIsMadeUp() throws Exception {
    nightly(YESTERDAY, DAILY);
    addToHistory(9, JobState.FAILED);
    addToHistory(8, JobState.COMPLETED);
    addToHistory(2, JobState.FAILED);
    addToHistory(1, JobState.FAILED);

    assertThat(dates(user.run(false))).containsExactly(daysAgo(2), daysAgo(1), daysAgo(0));
    assertThat(dates(user.run(false))).containsExactly(daysAgo(0));
  }

  private void addToHistory(int daysAgo, JobState state) {
    RunTrace trace =
        RunTrace.beginning("run", Instant.now().minus(Duration.ofDays(daysAgo)).toEpochMilli());
    JobStatus status = JobStatus.unopened(JobId.of("job")).in(state, null);
    try (HistoryRecorder recorder = new HistoryRecorder(user.config(), user.warnings::add)) {
      recorder.record(
          RunRecord.begun(JobId.of("job"), trace, false).ended(trace, status, user::wired));
    }
  }

  @Test
  void aFirstRunForAnotherDayMakesNoOtherDateDue() throws Exception {
    nightly(YESTERDAY, DAILY);
    runFor(daysAgo(40));
    runFor(daysAgo(3));

    JobStatus status = run(StartRequest.PLAIN);

    assertThat(dates(status)).containsExactly(daysAgo(0));
    assertThat(status.last().backlog()).isNull();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          since: "{date}", before: "{date+1d}"                | true
          since: "{date-1d} 18:00", before: "{date} 18:00"    | true
          since: "{date}"                                     | true
          day: "{date}"                                       | true
          since: "{date-1d}", before: "{date}"                | false
          since: "{date-1d} 06:00", through: "{date} 06:00"   | false
          since: "{date-1d}"                                  | false
          day: "{date-1d}"                                    | false
          """)
  void aDateIsDoneAgainOnceIfItsWindowWasStillOpen(String filters, boolean wasOpen)
      throws Exception {
    nightly(", filters: {" + filters + "}", "to: {file: \"{date}.csv\"}");
    run(StartRequest.PLAIN);
    aDayPasses();

    JobStatus next = run(StartRequest.PLAIN);

    assertThat(dates(next))
        .isEqualTo(wasOpen ? List.of(daysAgo(1), daysAgo(0)) : List.of(daysAgo(0)));
    assertThat(next.last().backlog()).isNull();
    assertThat(dates(run(StartRequest.PLAIN))).containsExactly(daysAgo(0));
  }

  @Test
  void aPassThatBeganInAnOpenWindowIsStillEarlyOnceItIsResumed() throws Exception {
    nightly(TODAY, "to: {file: \"{date}.parquet\"}");
    db.execute("update items set day = 'infinity' where id in (0, 24)");
    runFor(daysAgo(1));
    run(StartRequest.PLAIN);
    aDayPasses();
    db.execute("update items set day = null");

    assertThat(run(StartRequest.PLAIN).last().backlog().missing()).isEqualTo(daysAgo(1));

    JobStatus next = run(StartRequest.PLAIN);
    assertThat(dates(next)).containsExactly(daysAgo(1), daysAgo(0));
    assertThat(next.last().backlog()).isNull();
  }

  @Test
  void anEarlyDateThatWouldRepeatItsRowsFailsTheCheckUntilAPersonRunsIt() throws Exception {
    MockServer webhook = user.closedAtEnd(new MockServer(request -> MockServer.Reply.ok("")));
    nightly(TODAY, "to: {webhook: \"" + webhook.url() + "\"}");
    runFor(daysAgo(1));
    run(StartRequest.PLAIN);
    aDayPasses();

    JobStatus next = run(StartRequest.PLAIN);

    assertThat(dates(next)).containsExactly(daysAgo(0));
    assertThat(next.last().backlog().missing()).isEqualTo(daysAgo(1));
    assertThat(runFor(daysAgo(1)).last().backlog()).isNull();
  }

  @Test
  void aDateThatWasDeliveredJustBeforeItsRunStoppedIsNotDeliveredAgain() throws Exception {
    nightly(YESTERDAY, "to: {database: db, table: copy, write: append}");
    db.execute("create table copy (like items)");
    runFor(daysAgo(1));
    db.execute(
        """
        update pagekeel_ledger.marks set mark = (mark::jsonb || jsonb_build_object(
          'due_from', '%1$s', 'finished', '[]'::jsonb, 'begun', jsonb_build_object('%1$s', '%1$sT23:00:00Z')))::text
        where kind = 'calendar'
        """
            .formatted(daysAgo(1)));

    JobStatus next = run(StartRequest.PLAIN);

    assertThat(dates(next)).containsExactly(daysAgo(0));
    assertThat(next.last().backlog()).isNull();
    assertThat(db.value("select count(*) || ' ' || count(distinct id) from copy"))
        .isEqualTo("48 48");
  }

  @Test
  void datesThatAreLeftToLaterRunsFailTheCheck() throws Exception {
    nightly(YESTERDAY, "to: {file: \"{date}.csv\"}");
    firstRan(34);
    run(StartRequest.PLAIN);

    assertThat(user.pagekeel("status", "--check").exited(3).out())
        .contains(daysAgo(2) + " to " + daysAgo(1) + ". Do each with: pagekeel run job --date");

    assertThat(runFor(daysAgo(1)).last().backlog().missing()).isEqualTo(daysAgo(2));
    assertThat(run(StartRequest.PLAIN).last().backlog()).isNull();
  }

  @Test
  void theDifferencesOfAnEarlierDateFailTheCheckUntilItIsRunAgain() throws Exception {
    db.execute(
        "create table copy (like items including all)",
        "insert into copy select * from items where id <> 3");
    configure(
        DATASET,
        ", filters: {day: \"{date}\"}",
        "to: {database: db, table: copy}, mode: reconcile");
    runFor("2026-01-01");
    JobStatus later =
        user.run("job", new StartRequest(false, false, false, null, null, "2026-01-02", null));

    assertThat(later.leavesDifferences()).isFalse();
    assertThat(user.pagekeel("status", "--check").exited(3).out())
        .contains("have left differences: 2026-01-01");
    assertThat(
            user.config()
                .history()
                .health(JobId.of("job"))
                .orElseThrow()
                .last()
                .outcome()
                .differences())
        .isOne();

    db.execute("insert into copy select * from items where id = 3");
    runFor("2026-01-01");
    runFor("2026-01-02");
    user.pagekeel("status", "--check").succeeded();
  }

  @Test
  void aRunResumesTheNightThatFailedAndMakesUpThoseThatWereMissed() throws Exception {
    nightly(YESTERDAY, DAILY + ", page_size: 4");
    firstRan(4);
    db.execute("update items set day = 'infinity' where id = 100");
    assertThat(runFor(daysAgo(3)).state()).isEqualTo(JobState.FAILED);
    db.execute("update items set day = null");

    JobStatus status = run(StartRequest.PLAIN);

    assertThat(status.state()).isEqualTo(JobState.COMPLETED);
    assertThat(dates(status)).containsExactly(daysAgo(3), daysAgo(2), daysAgo(1), daysAgo(0));
    assertThat(status.resumedAtRows()).isPositive();
    assertThat(duck("select concat(count(*), ' ', count(distinct id)) from FILE", "dt=*/*.parquet"))
        .containsExactly("120 120");
    assertThat(dates(run(StartRequest.PLAIN))).containsExactly(daysAgo(0));
  }

  @Test
  void aRunResumesADateFromBeforeTheJobsFirst() throws Exception {
    nightly(YESTERDAY, DAILY);
    runs();
    db.execute("update items set day = 'infinity' where id = 100");
    runFor(daysAgo(3));
    assertThat(run(StartRequest.PLAIN).state()).isEqualTo(JobState.FAILED);
    db.execute("update items set day = null");

    assertThat(dates(run(StartRequest.PLAIN))).containsExactly(daysAgo(3), daysAgo(0));
    assertThat(dates(run(StartRequest.PLAIN))).containsExactly(daysAgo(0));
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void withoutAFilterTheMissedDatesAreNamedOnceAndNotMadeUp(boolean isTick) throws Exception {
    nightly("", "to: {file: \"dt={date}/data.parquet\"}, page_size: 500");
    firstRan(3);
    db.execute("update items set day = 'infinity' where id = 1000");
    runFor(daysAgo(2));
    db.execute("update items set day = null");

    // This tick has waited for a worker since yesterday.
    JobStatus status =
        isTick ? tick(Instant.now().minus(Duration.ofDays(1)).toString()) : run(StartRequest.PLAIN);

    assertThat(status.state()).isEqualTo(JobState.COMPLETED);
    assertThat(status.notes())
        .singleElement()
        .asString()
        .endsWith(daysAgo(2) + " to " + daysAgo(1));
    assertThat(files("dt=*")).containsExactly("dt=" + daysAgo(3), "dt=" + daysAgo(0));
    assertThat(files(".pagekeel/ledgers/*/pass-*")).isEmpty();
    assertThat(run(StartRequest.PLAIN).notes()).isEmpty();
  }

  @Test
  void withoutAFilterAnotherDayMustBeMeant() throws IOException {
    nightly("", "to: {file: \"dt={date}/data.csv\"}");

    assertThat(launch("--date", daysAgo(1)).exited(2).err()).contains("--allow-any-date");
    launch("--date", daysAgo(0)).succeeded();
    launch("--date", daysAgo(2), "--allow-any-date").succeeded();

    assertThat(files("dt=*")).containsExactly("dt=" + daysAgo(2), "dt=" + daysAgo(0));
  }

  @Test
  void withoutAFilterARunThatIsHeldUpUntilALaterDayFails() throws Exception {
    nightly("", "to: {file: \"dt={date}/data.csv\"}");
    DatedJob job = (DatedJob) user.catalog("job").named(JobId.of("job"));
    StartRequest yesterday = new StartRequest(false, false, false, null, null, daysAgo(1), null);
    JobActivities.Opening opening =
        new JobActivities.Opening(JobId.of("job"), "run", yesterday, null);
    job.open(opening);
    Path file = calendarFile();
    Files.writeString(file, Files.readString(file).replace(daysAgo(0) + "T", daysAgo(1) + "T"));

    assertFails(ErrorCode.SOURCE_CHANGED, () -> job.on(LocalDate.parse(daysAgo(1))).open(opening))
        .contains("another day's rows");
  }

  @ParameterizedTest
  @ValueSource(strings = {"before: \"{date}\"", "through: \"{date-1d}\""})
  void aWeeklyRunMakesUpOnlyTheWeekThatItMissed(String end) throws Exception {
    nightly(", filters: {since: \"{date-7d}\", " + end + "}", "to: {file: \"{date}.csv\"}");
    firstRan(14);

    JobStatus status = run(StartRequest.PLAIN);

    assertThat(dates(status)).containsExactly(daysAgo(7), daysAgo(0));
    assertThat(status.notes()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"0 3 * * 1, 3", "0 3 * * *, 15"})
  void aScheduleSaysWhichWindowsOfSeveralDaysAreMissing(String schedule, int runs)
      throws Exception {
    configure(
        DATASET,
        ", filters: {since: \"{date-7d}\", before: \"{date}\"}",
        "to: {file: \"{date}.csv\"}, schedule: \"" + schedule + "\"");
    tick("2026-01-12T03:00:00Z");

    tick("2026-01-26T03:00:00Z");

    assertThat(files("*.csv")).hasSize(runs).contains("2026-01-19.csv");
  }

  @Test
  void aDateThatRanAheadOfItsDayIsNotFinished() throws Exception {
    nightly(YESTERDAY, DAILY);
    runs();

    runFor(daysAgo(-1));

    assertThat(Exports.json(Files.readString(calendarFile())).path("due_from").asText())
        .isEqualTo(daysAgo(-1));
  }

  @Test
  void aCalendarFromAClockThatWasAheadStopsNoCatchingUp() throws Exception {
    nightly(YESTERDAY, DAILY);
    runFor(daysAgo(3));
    for (String member : List.of("due_from", "latest")) {
      editCalendar(member, "2099-01-01");
    }

    assertThat(dates(run(StartRequest.PLAIN))).containsExactly(daysAgo(2), daysAgo(1), daysAgo(0));
  }

  @Test
  void aTickDoesTheMissingDatesAndAFailingOneHoldsUpNoOther() throws Exception {
    configure(DATASET, YESTERDAY, DAILY);
    tick("2026-01-02T03:00:00Z");
    runFor("2026-01-04");
    runFor("2025-12-01");
    db.execute("update items set day = 'infinity' where id = 30");

    JobStatus late = tick("2026-02-07T03:00:00Z");

    assertThat(dates(late))
        .hasSize(32)
        .startsWith("2026-01-03", "2026-01-05")
        .endsWith("2026-02-03", "2026-02-07");
    assertThat(late.error().message()).contains("1 of 32 dates failed (2026-01-03)");
    assertThat(late.notes()).anyMatch(note -> note.endsWith("2026-02-04 to 2026-02-06"));
    db.execute("update items set day = null where id = 30");
    assertThat(dates(tick("2026-02-07T15:00:00Z")))
        .containsExactly("2026-01-03", "2026-02-04", "2026-02-05", "2026-02-06", "2026-02-07");
    assertThat(
            duck(
                "select concat(count(*), ' ', count(distinct id)) from FILE",
                "dt=2026-*/*.parquet"))
        .containsExactly("888 888");
  }

  @Test
  void datesThatShareAFileDoNotHoldEachOtherUp() throws Exception {
    configure(DATASET, YESTERDAY, "to: {file: latest.parquet}, page_size: 4");
    db.execute("update items set day = 'infinity' where id = 10");
    runFor("2026-01-02");

    assertThat(runFor("2026-01-03").state()).isEqualTo(JobState.COMPLETED);

    assertThat(duck("select min(id) from FILE", "latest.parquet")).containsExactly("24");
  }

  @Test
  void aTableIsReplacedAndComparedOneDayAtATime() throws Exception {
    configure(
        DATASET,
        ", filters: {day: \"{date}\"}",
        "to: {database: warehouse, table: copy, write: replace}, time_zone: Asia/Tokyo");
    runFor("2026-01-01");
    runFor("2026-01-02");
    assertThat(warehouse.value("select count(*) from copy")).isEqualTo("48");
    warehouse.execute("delete from copy where id = 3");
    configure(
        DATASET,
        ", filters: {day: \"{date}\"}",
        "to: {database: warehouse, table: copy}, mode: reconcile, report: \"{date}.jsonl\"");

    assertThat(runFor("2026-01-02").leavesDifferences()).isFalse();
    assertThat(runFor("2026-01-01").leavesDifferences()).isTrue();
    assertThat(user.file("2026-01-01.jsonl")).content().contains("missing");
  }

  @Test
  void aGroupHasAFileForEachTableAndDate() throws Exception {
    db.execute("create table other as select 1 as id");
    export("tables: [public.*]", "file: \"{date}/{table}.csv\"", "");

    assertThat(runFor("2026-01-05").totals().rows()).isEqualTo(2161);

    assertThat(files("2*/*.csv"))
        .containsExactly("2026-01-05/public.items.csv", "2026-01-05/public.other.csv");
  }

  @Test
  void inAFilterOnTextItIsRefusedUnlessItsBracesAreDoubled() {
    db.execute("update items set note = '{date}' where id = 1");
    configure(DATASET, ", filters: {note: \"{date}\"}", "to: {file: out.csv}");
    stops("invalid_argument").contains("\"note\" has {date}", "write {{date}}");

    configure(DATASET, ", filters: {note: \"{{date}}\"}", "to: {file: out.csv}");
    assertThat(runs().has("dates")).isFalse();
    assertThat(Exports.ids(user.file("out.csv"))).containsExactly("1");
  }

  @Test
  void anExportThatBeganOnAnEarlierDayDoesNotGoOnUnderThatDate() throws IOException {
    String[] export = {
      "export", db.url(), "items", "dt={date}/data.parquet", "--page-size", "500", "--json"
    };
    db.execute("update items set day = 'infinity' where id = 1000");
    user.pagekeel(export).exited(1);
    db.execute("update items set day = null where id = 1000");
    Path plan = user.file(files(".pagekeel/ledgers/*/*/plan.json").get(0));
    Files.writeString(
        plan,
        Files.readString(plan)
            .replaceFirst("\"started_at\":\"[\\d-]+", "\"started_at\":\"2026-01-31"));

    JsonNode result = user.pagekeel(export).succeeded().json();

    assertThat(notes(result)).contains("the export for 2026-01-31 was not finished");
    assertThat(result.path("resumed_at_rows").asInt()).isZero();
    assertThat(files("dt=*")).hasSize(1).doesNotContain("dt=2026-01-31");
  }
}
