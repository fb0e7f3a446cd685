package io.pagekeel.internal.activities.engine.source;

import io.pagekeel.internal.activities.engine.ledger.OpenPass;
import io.pagekeel.internal.activities.engine.ledger.Receipt;
import io.pagekeel.internal.activities.engine.ledger.SourceConclusion;
import io.pagekeel.internal.contract.PageFormat;
import io.pagekeel.internal.contract.Plan;
import io.pagekeel.internal.contract.ReadMode;
import io.pagekeel.internal.contract.RowFormat;
import io.pagekeel.internal.contract.Scope;
import io.pagekeel.internal.contract.SignatureVerifier;
import io.pagekeel.internal.contract.SignedPlan;
import io.pagekeel.internal.contract.SourceBaseline;
import io.pagekeel.internal.contract.SourceFingerprint;
import io.pagekeel.internal.workflows.Position;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Where a job's rows come from. */
public interface Source {
  /** A page, and the receipt that committing it would leave. */
  record Page(Receipt receipt, ByteBuffer rows) {}

  /** The scope that a new pass would have. */
  Scope describe(ReadMode reading);

  /**
   * Throws {@code source_changed} if {@code reading} is of changes, and they cannot all be found.
   *
   * @param since the source at the watermark from which those changes are read
   */
  SignedPlan plan(
      String pass,
      PageFormat format,
      ReadSettings pace,
      ReadMode reading,
      @Nullable SourceBaseline since);

  /**
   * Plans a pass over the same ranges as the complete pass {@code earlier}, and over any keys past
   * them.
   */
  default SignedPlan planAfter(
      String pass, PageFormat format, ReadSettings pace, OpenPass earlier) {
    return plan(pass, format, pace, earlier.plan().reading(), null);
  }

  /** Present if the source can tell which rows changed, so that a job can read it incrementally. */
  default Optional<BarrierPoll> barrier() {
    return Optional.empty();
  }

  /** The fingerprint for a pass whose plan has none. Empty if this source has none either. */
  default Optional<SourceFingerprint> pinFor(Plan plan) {
    return Optional.empty();
  }

  /** Why a new pass must take the place of this unfinished one, if it must. */
  default Optional<String> whyOutdated(Plan unfinished) {
    return Optional.empty();
  }

  /** Refuses to go on with a pass whose rows would no longer be of one listing. */
  void checkUnchanged(SignedPlan unfinished, RowFormat format);

  /** Refuses to complete a pass over a change that none of its pages could show. */
  default void checkAtEnd(Plan plan) {}

  /** Called once the last page is committed. */
  default SourceConclusion conclude(OpenPass pass) {
    return SourceConclusion.of(pass.plan());
  }

  /** Reads the page at {@code at}: by its cursor if it has one, and otherwise by its last key. */
  Page read(OpenPass pass, Position at, int pageSize, int maxBytes);

  /**
   * Like {@link #read}, but the page ends no later than the stored page {@code earlier}. If it has
   * the same rows, it comes without them.
   */
  default Page readAgain(OpenPass pass, Position at, int pageSize, int maxBytes, Receipt earlier) {
    return read(pass, at, pageSize, maxBytes);
  }

  /**
   * For a source that {@link #describe} does not call: fetches a first page, and says what it
   * found.
   */
  default List<String> sample() {
    return List.of();
  }

  /** The verifier for this source's signed statements. */
  SignatureVerifier trust();

  /** Frees what is kept for a pass that is over. */
  void release(Plan plan);

  /** Present if it can be asked for the rows of {@code scope} as they are now. */
  default Optional<RowLookup> lookup(Scope scope) {
    return Optional.empty();
  }

  /** Present if it is an API that can be asked for an item by its id. */
  default Optional<ItemLookup> itemLookup() {
    return Optional.empty();
  }

  /** Present if it can keep one state for many pages. */
  default Optional<SnapshotSource> snapshots() {
    return Optional.empty();
  }

  /**
   * This source, read under the snapshot that has this token. With null, each call reads the
   * present.
   */
  default Source under(@Nullable String snapshot) {
    return this;
  }

  /** Whether its calls read under a held snapshot. */
  default boolean isUnderSnapshot() {
    return false;
  }
}
