package io.pagekeel.internal.activities.engine.sink;

import io.pagekeel.internal.activities.engine.ledger.Ledger;
import io.pagekeel.internal.activities.engine.ledger.OpenPass;
import io.pagekeel.internal.activities.engine.ledger.Receipt;
import io.pagekeel.internal.contract.PageFormat;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.contract.Plan;
import io.pagekeel.internal.contract.ReadMode;
import io.pagekeel.internal.contract.RowFormat;
import io.pagekeel.internal.contract.Scope;
import io.pagekeel.internal.contract.SignatureVerifier;
import io.pagekeel.internal.workflows.Position;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Optional;

/**
 * What a job does with its pages: a sink writes them, and a reconciliation compares them. It keeps
 * the job's ledger, so that a page's effect and its receipt commit together.
 */
public interface PageConsumer {
  /**
   * How it wants its pages.
   *
   * @param reading in which order a pass over every row reads them
   */
  record Traits(PageFormat format, ReadMode reading, Discarding discarding) {}

  /** What is left of a pass that is discarded. */
  enum Discarding {
    LEAVES_NO_TRACE,
    LEAVES_ROWS
  }

  /** How a job reads if it is not incremental, and its source can hold a snapshot. */
  enum SnapshotUse {
    /** It never reads under a snapshot. */
    NEVER,

    /**
     * Under one if its dataset says so. If that is lost, it goes on by key and claims no instant.
     */
    ON_REQUEST,

    /** Under one by default. If that is lost, a closing pass brings the stored pages to another. */
    WITH_CLOSING_PASS,

    /** Under one by default, which has no time limit. If that is lost, it fails. */
    TO_THE_END
  }

  /**
   * What it writes to.
   *
   * @param identity differs whenever the rows that were written may be gone
   * @param empty whether it is known to hold no rows
   */
  record Target(String identity, boolean empty, List<String> notes) {}

  Traits traits();

  Ledger ledger();

  /** Refuses a place that could never take the rows. It changes nothing. */
  void check();

  /** Gets ready for the rows of {@code scope}, or names all that stands in their way. */
  Target prepare(Scope scope);

  /**
   * Commits the page unless another attempt has, and returns the receipt of whichever won. Once it
   * returns, {@code rows} holds another page.
   */
  Receipt commit(OpenPass pass, Receipt mine, ByteBuffer rows);

  /** A comparison uses none, because it asks for the present values of the rows that differ. */
  default SnapshotUse snapshotUse() {
    return traits().format().rows() == RowFormat.CHECKSUMS
        ? SnapshotUse.NEVER
        : SnapshotUse.ON_REQUEST;
  }

  /**
   * Like {@link #commit}, with the rows of the page {@code stored} of the pass {@code earlier}.
   * Only for {@link SnapshotUse#WITH_CLOSING_PASS}.
   */
  default Receipt commitStored(OpenPass pass, Receipt mine, OpenPass earlier, Receipt stored) {
    throw new IllegalStateException(this + " stores no pages");
  }

  /** The pass that it has published last, if it can take over the pages of that. */
  default Optional<OpenPass> lastPublished() {
    return Optional.empty();
  }

  /**
   * Does as much of {@link #finish} as readers cannot see. A group calls it for every table before
   * it finishes any.
   */
  default void stage(OpenPass pass, SignatureVerifier trust) {}

  /** Checks the pass up to its signed end, publishes it, and closes it in the ledger. */
  void finish(OpenPass pass, SignatureVerifier trust);

  /**
   * Puts the files that the ledger's head holds under their names, so that another pass can begin.
   */
  default void finishPublishing() {}

  /** How it wants the pages of a pass that begins now. */
  default PageFormat formatOfNewPass() {
    return traits().format();
  }

  /** Refuses the plan of a new pass, before that is opened. */
  default void checkPlan(Plan plan) {}

  /** Handles a {@code value_does_not_fit}, and returns whether a new pass will hold that value. */
  default boolean makesRoomFor(OpenPass pass, PagekeelException failure) {
    return false;
  }

  /** Whether it takes rows that were chosen by a {@code where} that is not immutable. */
  default boolean takesUnsteadyRows() {
    return false;
  }

  /** Names all that would stand in the way of {@link #prepare}. It changes nothing. */
  default void checkFit(Scope scope) {
    prepare(scope);
  }

  /** Throws {@code target_changed} if the rows that a watermark stands for are gone. */
  default void checkWatermark(Scope scope) {}

  /** Throws {@code target_changed} if the rows that an unfinished pass has delivered are gone. */
  default void checkDelivered(OpenPass pass) {}

  /**
   * Refuses to take the rows of a pass once more, after {@code loss}, if that would double some.
   */
  default void refuseRepeat(OpenPass pass, PagekeelException loss) {}

  /** What a person must do before {@code --restart}, as a sentence. */
  default Optional<String> beforeRestart() {
    return Optional.empty();
  }

  /** Refuses to let an unfinished pass be discarded, or says what that costs. */
  default Optional<String> discarding(OpenPass pass) {
    return Optional.empty();
  }

  /** Does whatever remains to be done for a committed page. */
  default void deliver(OpenPass pass, Receipt page) {}

  /** Where each range goes on for a run that asks for pages of {@code pageSize}. */
  default List<Position> positions(OpenPass pass, int pageSize) {
    return pass.positions(pageSize);
  }

  /** The target's triggers that may keep its rows from ever being equal to the source's. */
  default List<String> alteringTriggers() {
    return List.of();
  }

  /** Deletes the pages of the unfinished pass, if they lie apart from the result. */
  default void discardUnfinished() {}
}
