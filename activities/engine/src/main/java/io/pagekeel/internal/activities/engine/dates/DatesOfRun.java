package io.pagekeel.internal.activities.engine.dates;

import com.google.common.collect.Comparators;
import io.pagekeel.internal.workflows.StartRequest;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * The dates that one run of a dated job does, in turn.
 *
 * @param calendar the job's, with the dates since its last run accounted for
 */
record DatesOfRun(List<LocalDate> dates, DateCalendar calendar, List<String> notes) {
  /**
   * How long a run may be delayed past midnight and keep its date, if that date is in no filter.
   */
  static final Duration LATENESS = Duration.ofHours(1);

  private static final int MAX_MISSING_IN_A_RUN = 31;

  /** The date that a run is for, apart from those that it makes up. */
  static LocalDate own(StartRequest start, DateSchedule schedule, ZonedDateTime now) {
    if (start.date() != null) {
      return LocalDate.parse(start.date());
    }
    if (start.tickAt() == null) {
      return now.toLocalDate();
    }
    Instant due = Instant.parse(start.tickAt());
    boolean isLate = due.plus(LATENESS).isBefore(now.toInstant());
    return isLate && !schedule.selectsRows()
        ? now.toLocalDate()
        : LocalDate.ofInstant(due, now.getZone());
  }

  /** Chooses the run's dates. {@code isComplete} says whether a date's latest pass is complete. */
  static DatesOfRun of(
      StartRequest start,
      DateSchedule schedule,
      DateCalendar stored,
      ZonedDateTime now,
      Predicate<LocalDate> isComplete) {
    LocalDate own = own(start, schedule, now);
    LocalDate end = Comparators.min(own, now.toLocalDate());
    LocalDate latest = stored.latestDate().orElse(end);
    List<LocalDate> idle = schedule.idleBetween(latest, end);
    DateCalendar calendar =
        withDelivered(stored, schedule, isComplete).finishing(idle).reaching(end);
    List<LocalDate> missing = calendar.missingBefore(end);
    if (!schedule.selectsRows()) {
      return new DatesOfRun(List.of(own), calendar, notesOnLost(missing));
    }
    List<String> notes = new ArrayList<>();
    if (schedule.isOpen(own, now.toInstant())) {
      notes.add(noteOnOpenWindow(own, schedule));
    }
    if (start.date() != null) {
      return new DatesOfRun(List.of(own), calendar, notes);
    }
    NavigableSet<LocalDate> owed = new TreeSet<>(missing);
    calendar.begunDates().stream()
        .filter(date -> date.isBefore(end) && !schedule.isOpen(date, now.toInstant()))
        .filter(date -> !(schedule.repeatsRows() && isComplete.test(date)))
        .forEach(owed::add);
    List<LocalDate> left = owed.stream().skip(MAX_MISSING_IN_A_RUN).toList();
    if (!left.isEmpty()) {
      notes.add(
          "these dates are missing too, and are left to later runs: "
              + DateCalendar.describe(left));
    }
    if (schedule.isScheduled() == null && isOutOfStep(latest, own, idle, schedule)) {
      notes.add(
          "these dates had no run, and their rows are in the windows of others: "
              + DateCalendar.describe(idle));
    }
    return new DatesOfRun(
        Stream.concat(owed.stream().limit(MAX_MISSING_IN_A_RUN), Stream.of(own)).toList(),
        calendar,
        notes);
  }

  /**
   * A run may have stopped after a date's pass was complete, and before the calendar said so. That
   * date must not deliver its rows a second time.
   */
  private static DateCalendar withDelivered(
      DateCalendar stored, DateSchedule schedule, Predicate<LocalDate> isComplete) {
    if (!schedule.repeatsRows() || !schedule.selectsRows()) {
      return stored;
    }
    DateCalendar calendar = stored;
    for (LocalDate date : stored.begunDates()) {
      if (isComplete.test(date)) {
        boolean beganEarly = schedule.isOpen(date, stored.begunAt(date).orElseThrow());
        calendar = (beganEarly ? calendar : calendar.ending(date)).finishing(List.of(date));
      }
    }
    return calendar;
  }

  private static String noteOnOpenWindow(LocalDate date, DateSchedule schedule) {
    return "the window of "
        + date
        + " is open until "
        + schedule.windowEnd().apply(date)
        + (schedule.repeatsRows()
            ? ", and no run repeats that date by itself, since that would deliver its rows twice;"
                + " let the filters end before the run, as with {date-1d}"
            : ", so a run after that does this date again");
  }

  /**
   * Whether the run is not a whole number of windows after the last, so that the windows overlap.
   */
  private static boolean isOutOfStep(
      LocalDate latest, LocalDate own, List<LocalDate> idle, DateSchedule schedule) {
    return !idle.isEmpty() && ChronoUnit.DAYS.between(latest, own) % schedule.windowDays() != 0;
  }

  private static List<String> notesOnLost(List<LocalDate> missing) {
    if (missing.isEmpty()) {
      return List.of();
    }
    return List.of(
        "these dates were not written, and are not made up, because no filter has {date} and so"
            + " they would get today's rows: "
            + DateCalendar.describe(missing));
  }
}
