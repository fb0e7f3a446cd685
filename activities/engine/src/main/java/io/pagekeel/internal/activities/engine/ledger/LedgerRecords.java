package io.pagekeel.internal.activities.engine.ledger;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.Json;
import io.pagekeel.internal.contract.PagekeelException;
import java.io.CharConversionException;
import java.io.IOException;

/** How a ledger's records are read: each is one line of JSON that states its format's version. */
public final class LedgerRecords {
  public static final int VERSION = 1;

  private LedgerRecords() {}

  /** Reads one record of what lies at {@code where}, and leaves {@code parser} at its end. */
  public static <T> T parse(Object where, JsonParser parser, Class<T> type) throws IOException {
    try {
      JsonNode record = Json.MAPPER.readTree(parser);
      int version = record == null ? 0 : record.path("version").asInt();
      if (version > (type == StoredPlan.class ? StoredPlan.UNDER_SNAPSHOT : VERSION)) {
        throw ErrorCode.LEDGER_DAMAGED.error(
            where + " was written by a newer release of Pagekeel",
            "Use that release to finish this job.");
      }
      if (version < 1) {
        throw damaged(where + " is not a ledger record");
      }
      return Json.MAPPER.treeToValue(record, type);
    } catch (JsonProcessingException | CharConversionException e) {
      throw damaged(where + " is not a ledger record").causedBy(e);
    }
  }

  public static PagekeelException damaged(String what) {
    return ErrorCode.LEDGER_DAMAGED.error(
        "the ledger is damaged: " + what,
        "Begin again with --restart. If that is refused too, remove the job's ledger, as"
            + " docs/errors.md shows.");
  }

  /**
   * The error for a ledger that has lost commits. The workflow then opens the pass again, from what
   * the ledger has.
   */
  public static PagekeelException wentBack() {
    return ErrorCode.PASS_OUTDATED.error(
        "the target lost pages that it had committed, as after a failover, so they are delivered"
            + " again",
        "Run the job again.");
  }

  /** The workflow takes the step again, from what the other attempt has stored. */
  public static PagekeelException overtaken() {
    return ErrorCode.UNAVAILABLE.error(
        "another attempt at this step has overtaken it, or the target has lost its latest commits",
        "Run the job again.");
  }

  public static PagekeelException closed() {
    return ErrorCode.PASS_CLOSED.error(
        "another run has finished or discarded this pass",
        "See \"pagekeel status\" for what that run did.");
  }
}
