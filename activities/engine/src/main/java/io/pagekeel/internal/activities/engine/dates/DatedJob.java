package io.pagekeel.internal.activities.engine.dates;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Comparators;
import io.pagekeel.internal.activities.engine.group.ChildJob;
import io.pagekeel.internal.activities.engine.group.ParentJob;
import io.pagekeel.internal.activities.engine.group.ParentRecord;
import io.pagekeel.internal.activities.engine.history.RunHistory;
import io.pagekeel.internal.activities.engine.job.Job;
import io.pagekeel.internal.activities.engine.ledger.Ledger;
import io.pagekeel.internal.activities.engine.ledger.LedgerHead;
import io.pagekeel.internal.activities.engine.ledger.LedgerStatus;
import io.pagekeel.internal.activities.engine.ledger.RowChanges;
import io.pagekeel.internal.contract.Digests;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.workflows.GroupPlan;
import io.pagekeel.internal.workflows.JobActivities;
import io.pagekeel.internal.workflows.JobFingerprint;
import io.pagekeel.internal.workflows.JobId;
import io.pagekeel.internal.workflows.JobState;
import io.pagekeel.internal.workflows.JobStatus;
import io.pagekeel.internal.workflows.OpenOutcome;
import io.pagekeel.internal.workflows.PassResult;
import io.pagekeel.internal.workflows.StartRequest;
import io.pagekeel.internal.workflows.TableMethod;
import io.pagekeel.internal.workflows.TableStatus;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A job that uses {@code {date}}. Each date is a job of its own, and a run does one or several of
 * them in turn.
 */
public final class DatedJob implements ParentJob {
  /** How far back it looks for a finished date, if its calendar cannot be believed. */
  private static final int MAX_DAYS_SEARCHED = 31;

  private final JobId id;
  private final Ledger ledger;
  private final Ledger ofProtections;
  private final ZoneId zone;
  private final DateSchedule schedule;
  private final Function<LocalDate, Job> jobs;
  private final RunHistory history;
  private final Map<LocalDate, ChildJob> children = new ConcurrentHashMap<>();

  /**
   * {@code ledger} is the job's own, apart from those of its dates. {@code jobs} makes the job of
   * one date.
   */
  public DatedJob(
      JobId id,
      Ledger ledger,
      ZoneId zone,
      DateSchedule schedule,
      RunHistory history,
      Function<LocalDate, Job> jobs) {
    this(id, ledger, ledger, zone, schedule, history, jobs);
  }

  private DatedJob(
      JobId id,
      Ledger ledger,
      Ledger ofProtections,
      ZoneId zone,
      DateSchedule schedule,
      RunHistory history,
      Function<LocalDate, Job> jobs) {
    this.ofProtections = ofProtections;
    this.history = history;
    this.id = id;
    this.ledger = ledger;
    this.zone = zone;
    this.schedule = schedule;
    this.jobs = jobs;
  }

  @Override
  public DatedJob keepingProtectionsIn(Ledger shared) {
    return new DatedJob(id, ledger, shared, zone, schedule, history, jobs);
  }

  public ChildJob on(LocalDate date) {
    return children.computeIfAbsent(date, this::childOn);
  }

  /**
   * Dates that write one file share its ledger, and the unfinished pass of one must not hold up the
   * next.
   */
  private ChildJob childOn(LocalDate date) {
    Job job = jobs.apply(date);
    boolean sharesLedger =
        job.ledger().runnerLock().equals(jobs.apply(date.plusDays(1)).ledger().runnerLock());
    return new ChildJob(
        job.keepingProtectionsIn(ofProtections),
        this,
        sharesLedger ? ChildJob.Unfinished.RESUMED_IF_POSSIBLE : ChildJob.Unfinished.RESUMED,
        /* takesFull= */ true,
        () -> refuseOtherDaysRows(date));
  }

  /**
   * Refuses to read today's rows under an earlier date, as a run would that waited or was paused
   * past midnight.
   */
  private void refuseOtherDaysRows(LocalDate date) {
    if (schedule.selectsRows() || date.equals(LocalDate.now(zone))) {
      return;
    }
    boolean hasJustBegun =
        storedCalendar()
            .flatMap(calendar -> calendar.begunAt(date))
            .map(begunAt -> Duration.between(begunAt, Instant.now()).abs())
            .filter(waited -> waited.compareTo(DatesOfRun.LATENESS) < 0)
            .isPresent();
    if (!hasJustBegun) {
      throw ErrorCode.SOURCE_CHANGED.error(
          "the run for "
              + date
              + " could not begin on that day, and no filter has {date}, so it would now get"
              + " another day's rows",
          "Run the job again for today.");
    }
  }

  public ChildJob today() {
    return on(LocalDate.now(zone));
  }

  @Override
  public JobId id() {
    return id;
  }

  @Override
  public Ledger ledger() {
    return ledger;
  }

  @Override
  public JobFingerprint definition() {
    return today().definition();
  }

  @Override
  public void check() {
    today().check();
  }

  @Override
  public String storageId() {
    return ledger.headOrCreate().storage();
  }

  @Override
  public String destination() {
    return today().destination();
  }

  @Override
  public OpenOutcome open(JobActivities.Opening opening) {
    check();
    ledger.headOrCreate();
    ZonedDateTime now = ZonedDateTime.now(zone);
    LocalDate own = DatesOfRun.own(opening.start(), schedule, now);
    Optional<DateCalendar> seen = storedCalendar();
    DateCalendar calendar =
        calendar(seen.orElse(DateCalendar.EMPTY), opening.start(), own, now.toLocalDate());
    if (!schedule.selectsRows()) {
      for (LocalDate left : calendar.begunDates()) {
        if (!left.equals(own)) {
          calendar = givingUp(left, calendar);
        }
      }
    }
    DatesOfRun run = DatesOfRun.of(opening.start(), schedule, calendar, now, this::isComplete);
    ledger.advanceRecord(
        DateCalendar.KIND, DateCalendar.class, seen, beginning(run, now.toInstant()));
    ParentRecord record = new ParentRecord(this);
    List<GroupPlan.Unit> units = run.dates().stream().map(this::unit).toList();
    return record.begin(
        new GroupPlan(
            Digests.id(opening.run()),
            units,
            1,
            null,
            run.notes(),
            record.lastSuccess().orElse(null),
            definition()));
  }

  /**
   * The calendar with the run's dates marked as begun. A resumed pass keeps its first start time,
   * since it has only the rows that were there then.
   */
  private DateCalendar beginning(DatesOfRun run, Instant now) {
    DateCalendar calendar = run.calendar();
    for (LocalDate date : run.dates()) {
      boolean beganEarly =
          calendar.begunAt(date).filter(at -> schedule.isOpen(date, at)).isPresent();
      if (!(beganEarly && hasUnfinishedPass(date))) {
        calendar = calendar.beginning(date, now);
      }
    }
    return calendar;
  }

  private boolean hasUnfinishedPass(LocalDate date) {
    Ledger ofDate = on(date).ledger();
    return ofDate.head().map(LedgerHead::open).isPresent()
        || (ofDate.group().isPresent() && !isComplete(date));
  }

  /** Whether the latest pass of that date is complete. */
  private boolean isComplete(LocalDate date) {
    return new LedgerStatus(id, on(date).ledger()).completed().isPresent();
  }

  private Optional<DateCalendar> storedCalendar() {
    return ledger.record(DateCalendar.KIND, DateCalendar.class);
  }

  /**
   * The stored calendar, corrected for a clock that was ahead, and started if this is the job's
   * first run.
   */
  private DateCalendar calendar(
      DateCalendar stored, StartRequest start, LocalDate own, LocalDate today) {
    DateCalendar past = stored.upTo(today);
    if (stored.isAheadOf(today)) {
      // A clock was ahead. The dates' own ledgers show where the job had really come to.
      return Stream.iterate(today.minusDays(1), date -> date.minusDays(1))
          .limit(MAX_DAYS_SEARCHED)
          .filter(this::hasEverSucceeded)
          .findFirst()
          .map(date -> past.startingOn(date).finishing(List.of(date)))
          .orElseGet(() -> past.startingOn(today));
    }
    boolean isForAnotherDay = start.date() != null && !own.equals(today);
    if (stored.dueFrom() != null || isForAnotherDay) {
      return past;
    }
    // A run that fails before this step, as when a database is down, is only in the history.
    LocalDate firstTried =
        history.failingSince(id).map(at -> LocalDate.ofInstant(at, zone)).orElse(own);
    return past.startingOn(Comparators.min(firstTried, own));
  }

  /** Whether any pass of that date has completed, at a time that is not in the future. */
  private boolean hasEverSucceeded(LocalDate date) {
    Job job = on(date);
    return new LedgerStatus(job.id(), job.ledger())
        .lastSuccess()
        .filter(success -> !Instant.parse(success.at()).isAfter(Instant.now()))
        .isPresent();
  }

  /** Deletes the pages of a date that no run will resume, and returns the calendar without it. */
  private DateCalendar givingUp(LocalDate date, DateCalendar calendar) {
    on(date).bare().discardUnfinished();
    return calendar.ending(date).finishing(hasEverSucceeded(date) ? List.of(date) : List.of());
  }

  private GroupPlan.Unit unit(LocalDate date) {
    TableStatus.Member member = new TableStatus.Member(date.toString(), "", "");
    return new GroupPlan.Unit(
        List.of(TableStatus.planned(member, List.of(TableMethod.DATE), null, List.of())),
        List.of(),
        /* settles= */ true);
  }

  @Override
  public ChildJob child(JobId child) {
    return on(child.date().orElseThrow());
  }

  @Override
  public boolean settleUnit(List<TableStatus> dates) {
    TableStatus date = dates.get(0);
    if (date.state() != JobState.COMPLETED) {
      return false;
    }
    LocalDate finished = LocalDate.parse(date.table());
    if (finished.isAfter(LocalDate.now(zone))) {
      // This date's rows do not exist yet, so it must run again on its own day.
      return true;
    }
    Optional<DateCalendar> seen = storedCalendar();
    DateCalendar calendar = seen.orElse(DateCalendar.EMPTY);
    if (calendar.begunAt(finished).filter(at -> schedule.isOpen(finished, at)).isEmpty()) {
      calendar = calendar.ending(finished);
    }
    if (schedule.selectsRows()) {
      calendar =
          calendar.leavingDifferences(
              finished, requireNonNull(date.result()).remainingDifferences());
    } else {
      // This run's notes have reported the missed dates, so later runs need not.
      calendar = calendar.finishing(calendar.missingBefore(finished));
    }
    ledger.advanceRecord(
        DateCalendar.KIND, DateCalendar.class, seen, calendar.finishing(List.of(finished)));
    return true;
  }

  @Override
  public JobActivities.GroupOutcome settle(JobStatus status, boolean mayRepeat) {
    return new ParentRecord(this).end(status, success -> success.leaving(backlog(status)));
  }

  /** What the job's other dates still need, once this run has completed. Null if nothing. */
  private PassResult.@Nullable Backlog backlog(JobStatus run) {
    if (!schedule.selectsRows()) {
      return null;
    }
    DateCalendar calendar = storedCalendar().orElse(DateCalendar.EMPTY);
    NavigableSet<LocalDate> missing = new TreeSet<>(calendar.begunDates());
    missing.removeIf(date -> schedule.isOpen(date, Instant.now()));
    calendar.latestDate().map(calendar::missingBefore).ifPresent(missing::addAll);
    // The window of this run's own date may have closed during the run. That date is not missing
    // before a later run has had the chance to repeat it.
    run.lastDate().ifPresent(own -> missing.remove(LocalDate.parse(own.table())));
    SortedMap<String, Long> differences = new TreeMap<>(calendar.differences());
    requireNonNull(run.tables()).forEach(date -> differences.remove(date.table()));
    if (missing.isEmpty() && differences.isEmpty()) {
      return null;
    }
    return new PassResult.Backlog(
        DateCalendar.describe(List.copyOf(missing)),
        DateCalendar.describe(differences.keySet().stream().map(LocalDate::parse).toList()),
        differences.values().stream().mapToLong(Long::longValue).sum());
  }

  @Override
  public Optional<RowChanges> takeChanges(JobStatus ended) {
    return Stream.ofNullable(ended.tables())
        .flatMap(List::stream)
        .flatMap(date -> on(LocalDate.parse(date.table())).takeChanges(ended).stream())
        .reduce(RowChanges::plus);
  }
}
