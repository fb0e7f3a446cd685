package io.pagekeel.internal.workflows;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A job's last complete pass.
 *
 * @param at when it ended
 * @param watermark of an incremental job: every change from before this has been delivered
 * @param differences what a reconciliation found
 * @param altered the rows whose values a trigger or rule of the target changed
 * @param leftAlone the rows that an append found in the target already
 * @param rejected the rows that are set aside
 * @param file the export or the manifest that it published, if any
 * @param remarks what its source had to say at the end, if anything
 * @param backlog what the other dates of a job that uses {@code {date}} still need, if anything
 * @param asOf the instant that every row is of, if there is one
 * @param snapshotsLost how often it had to go on under another snapshot
 * @param schemaDifferences how many of the source's definitions a copy with the full schema could
 *     not follow
 */
@JsonIgnoreProperties(ignoreUnknown = true)
public record PassResult(
    String at,
    @Nullable String watermark,
    @Nullable Differences differences,
    long altered,
    long leftAlone,
    long rejected,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String file,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Remarks remarks,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Backlog backlog,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String asOf,
    @JsonInclude(JsonInclude.Include.NON_DEFAULT) int snapshotsLost,
    @JsonInclude(JsonInclude.Include.NON_DEFAULT) int schemaDifferences) {
  public PassResult(
      String at,
      @Nullable String watermark,
      @Nullable Differences differences,
      long altered,
      long leftAlone,
      long rejected,
      @Nullable String file,
      @Nullable Remarks remarks,
      @Nullable Backlog backlog) {
    this(
        at,
        watermark,
        differences,
        altered,
        leftAlone,
        rejected,
        file,
        remarks,
        backlog,
        null,
        0,
        0);
  }

  public PassResult(
      String at,
      @Nullable String watermark,
      @Nullable Differences differences,
      long altered,
      long leftAlone,
      long rejected,
      @Nullable String file) {
    this(at, watermark, differences, altered, leftAlone, rejected, file, null, null);
  }

  /**
   * What is known only once a listing has ended.
   *
   * @param parentsGone the parents that were listed, and then deleted before their children were
   * @param report the pass of the reconciliation whose report was the source, if one was
   */
  @JsonIgnoreProperties(ignoreUnknown = true)
  public record Remarks(
      List<String> notes,
      long parentsGone,
      @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String report) {
    public Remarks(List<String> notes, long parentsGone) {
      this(notes, parentsGone, null);
    }
  }

  /**
   * The dates that need a further run. Each text names dates for a person, or is empty.
   *
   * @param missing those that were not run, did not complete, or ran before all their rows were
   *     there
   * @param differing those whose latest pass left differences
   * @param differences how many those left in all
   */
  @JsonIgnoreProperties(ignoreUnknown = true)
  public record Backlog(String missing, String differing, long differences) {
    public static final Backlog NONE = new Backlog("", "", 0);
  }

  /** The rows that the target does not hold as the source has them, apart from those set aside. */
  public long remainingDifferences() {
    return differences == null ? altered : differences.remaining();
  }

  public PassResult rejecting(long rows) {
    return new PassResult(
        at,
        watermark,
        differences,
        altered,
        leftAlone,
        rows,
        file,
        remarks,
        backlog,
        asOf,
        snapshotsLost,
        schemaDifferences);
  }

  public PassResult publishedAs(String name) {
    return new PassResult(
        at,
        watermark,
        differences,
        altered,
        leftAlone,
        rejected,
        name,
        remarks,
        backlog,
        asOf,
        snapshotsLost,
        schemaDifferences);
  }

  public PassResult leaving(@Nullable Backlog dates) {
    return new PassResult(
        at,
        watermark,
        differences,
        altered,
        leftAlone,
        rejected,
        file,
        remarks,
        dates,
        asOf,
        snapshotsLost,
        schemaDifferences);
  }

  public PassResult ofInstant(@Nullable String instant, int lost) {
    return new PassResult(
        at,
        watermark,
        differences,
        altered,
        leftAlone,
        rejected,
        file,
        remarks,
        backlog,
        instant,
        lost,
        schemaDifferences);
  }

  public PassResult withSchemaDifferences(int count) {
    return new PassResult(
        at,
        watermark,
        differences,
        altered,
        leftAlone,
        rejected,
        file,
        remarks,
        backlog,
        asOf,
        snapshotsLost,
        count);
  }
}
