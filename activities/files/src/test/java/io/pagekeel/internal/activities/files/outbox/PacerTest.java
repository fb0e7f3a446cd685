package io.pagekeel.internal.activities.files.outbox;

import static org.assertj.core.api.Assertions.assertThat;

import io.pagekeel.internal.activities.engine.sink.Courier;
import io.pagekeel.internal.activities.engine.source.ReadSettings;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PacerTest {
  private static final long SECOND = 1_000_000_000;

  private final List<Long> arrivals = new ArrayList<>();

  /** One lane's clock, and a receiver that sees each request at its start or at its reply. */
  private final class Lane implements Pacer.Time, Courier {
    private final Random random;
    private final long longestReply;
    private long now;

    Lane(int seed, long longestReply) {
      this.random = new Random(seed);
      this.longestReply = longestReply;
    }

    @Override
    public long now() {
      return now;
    }

    @Override
    public void sleep(long nanos) {
      now += nanos / 2 + 1;
    }

    @Override
    public String identity() {
      return "lane";
    }

    @Override
    public void deliver(String key, String id, String json) {
      long took = random.nextInt(4) == 0 ? random.nextLong(longestReply) : 0;
      arrivals.add(random.nextBoolean() ? now : now + took);
      now += took;
    }

    /** Like a page or a retry, it knows nothing of the step before it. */
    void step(ReadSettings settings, DeliveryUnit per, int ranges, int requests) {
      Courier paced = new SendRate(settings, this).pacing(this, per, ranges);
      for (int i = 0; i < requests; i++) {
        paced.deliver("key", "id", "{}");
      }
    }
  }

  private void assertAtMostInAnySecond(int most) {
    List<Long> sorted = arrivals.stream().sorted().toList();
    assertThat(sorted).hasSizeGreaterThan(most);
    for (int i = most; i < sorted.size(); i++) {
      assertThat(sorted.get(i) - sorted.get(i - most)).as("request %d", i).isGreaterThan(SECOND);
    }
  }

  @ParameterizedTest
  @CsvSource({"1,1", "2,1", "3,1", "10,1", "10,3", "4,4", "100,8"})
  void noSecondHasMoreRowsThanTheRateHoweverStepsEndAndRepliesLag(int rate, int lanes) {
    for (int seed = 0; seed < lanes; seed++) {
      Lane lane = new Lane(seed, SECOND * 3 * lanes / rate);
      for (int step = 0; step < 500; step++) {
        lane.step(
            ReadSettings.of(100, lanes, rate),
            DeliveryUnit.ROW,
            lanes,
            1 + lane.random.nextInt(2 * rate / lanes));
        lane.now += lane.random.nextInt(20) == 0 ? 60 * SECOND : 0;
      }
    }

    assertAtMostInAnySecond(rate);
  }

  @ParameterizedTest
  @CsvSource({"100,1,30,3", "100,2,10,10", "10,1,1000,1"})
  void pagesCountAsTheirRows(int rate, int lanes, int pageSize, int pagesInASecond) {
    for (int seed = 0; seed < lanes; seed++) {
      Lane lane = new Lane(seed, SECOND / 10);
      for (int step = 0; step < 100; step++) {
        lane.step(ReadSettings.of(pageSize, lanes, rate), DeliveryUnit.PAGE, lanes, 1);
      }
    }

    assertAtMostInAnySecond(pagesInASecond);
  }

  @Test
  void theOnlyRangeHasTheWholeRate() {
    Lane lane = new Lane(0, SECOND / 1000);

    lane.step(ReadSettings.of(100, 4, 20), DeliveryUnit.ROW, 1, 100);

    assertThat(lane.now).isBetween(5 * SECOND, 5 * SECOND + SECOND / 5);
  }
}
