package io.pagekeel.internal.postgres.value;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.time.LocalDate;
import org.jspecify.annotations.Nullable;

/**
 * Spells binary dates and timestamps, which count days or microseconds from the start of 2000 in
 * UTC.
 */
public final class BinaryTimes {
  private static final int MICROS_IN_A_SECOND = 1_000_000;
  private static final int FRACTION_DIGITS = 6;
  private static final long MICROS_IN_A_DAY = 86_400L * MICROS_IN_A_SECOND;
  private static final long EPOCH_DAY = LocalDate.of(2000, 1, 1).toEpochDay();

  private static final long START_OF_YEAR_1 = startOf(1);
  private static final long START_OF_YEAR_10000 = startOf(10_000);

  private static final byte[] INFINITY = "infinity".getBytes(US_ASCII);
  private static final byte[] UTC = "+00".getBytes(US_ASCII);
  private static final byte[] BC = " BC".getBytes(US_ASCII);

  /**
   * A table's timestamps fall on few days. Threads share this without a lock, as its entries are
   * immutable.
   */
  private static final @Nullable DateText[] RECENT_DATES = new DateText[4096];

  private static final class DateText {
    final int day;
    final byte[] text;

    DateText(int day) {
      RowBuffer buffer = new RowBuffer("2000-01-01".length());
      addDate(LocalDate.ofEpochDay(EPOCH_DAY + day), buffer);
      this.day = day;
      this.text = buffer.toArray();
    }
  }

  private BinaryTimes() {}

  private static long startOf(int year) {
    return (LocalDate.of(year, 1, 1).toEpochDay() - EPOCH_DAY) * MICROS_IN_A_DAY;
  }

  /** Whether a timestamp lies in the years 1 to 9999. */
  public static boolean isOrdinary(long micros) {
    return micros >= START_OF_YEAR_1 && micros < START_OF_YEAR_10000;
  }

  /** Takes an ordinary timestamp. */
  public static long microsSince1970(long micros) {
    return micros + EPOCH_DAY * MICROS_IN_A_DAY;
  }

  static void writeDate(int days, RowBuffer out) {
    if (days == Integer.MAX_VALUE || days == Integer.MIN_VALUE) {
      addInfinity(days, out);
      return;
    }
    LocalDate date = LocalDate.ofEpochDay(EPOCH_DAY + days);
    addDate(date, out);
    if (date.getYear() < 1) {
      out.add(BC);
    }
  }

  static void writeTimestamp(long micros, boolean zoned, RowBuffer out) {
    if (micros == Long.MAX_VALUE || micros == Long.MIN_VALUE) {
      addInfinity(micros, out);
      return;
    }
    addDateAndTime(micros, ' ', out);
    addShortFraction(Math.floorMod(micros, MICROS_IN_A_SECOND), out);
    if (zoned) {
      out.add(UTC);
    }
    if (micros < START_OF_YEAR_1) {
      out.add(BC);
    }
  }

  /** Writes an ordinary timestamp as ISO 8601 does, with every digit of its fraction. */
  static void writeIso(long micros, boolean zoned, RowBuffer out) {
    addDateAndTime(micros, 'T', out);
    out.add('.');
    out.addDigits(Math.floorMod(micros, MICROS_IN_A_SECOND), FRACTION_DIGITS);
    if (zoned) {
      out.add('Z');
    }
  }

  private static void addInfinity(long sign, RowBuffer out) {
    if (sign < 0) {
      out.add('-');
    }
    out.add(INFINITY);
  }

  private static void addDateAndTime(long micros, char between, RowBuffer out) {
    out.add(dateText((int) Math.floorDiv(micros, MICROS_IN_A_DAY)));
    out.add(between);

    int seconds = (int) (Math.floorMod(micros, MICROS_IN_A_DAY) / MICROS_IN_A_SECOND);
    out.addPairs(seconds / 3600, seconds / 60 % 60, seconds % 60, ':');
  }

  private static byte[] dateText(int day) {
    int slot = day & (RECENT_DATES.length - 1);
    DateText recent = RECENT_DATES[slot];
    if (recent == null || recent.day != day) {
      recent = new DateText(day);
      RECENT_DATES[slot] = recent;
    }
    return recent.text;
  }

  /** Java's year 0 is 1 BC. */
  private static void addDate(LocalDate date, RowBuffer out) {
    int year = date.getYear() < 1 ? 1 - date.getYear() : date.getYear();
    int centuries = year / 100;
    if (centuries > 99) {
      out.addNumber(centuries);
    } else {
      out.addDigits(centuries, 2);
    }
    out.addPairs(year % 100, date.getMonthValue(), date.getDayOfMonth(), '-');
  }

  private static void addShortFraction(int micros, RowBuffer out) {
    if (micros == 0) {
      return;
    }
    int fraction = micros;
    int digits = FRACTION_DIGITS;
    while (fraction % 10 == 0) {
      fraction /= 10;
      digits--;
    }
    out.add('.');
    out.addDigits(fraction, digits);
  }
}
