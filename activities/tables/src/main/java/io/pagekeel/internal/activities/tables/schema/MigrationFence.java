package io.pagekeel.internal.activities.tables.schema;

import io.pagekeel.internal.activities.engine.ledger.LedgerRecords;
import io.pagekeel.internal.activities.tables.ledger.TableLedger;
import io.pagekeel.internal.contract.Digests;
import java.sql.Connection;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a stalled attempt from running DDL that its retry has run already. A second swap of two
 * names would undo the first. Each attempt stores a fencing token before it reads either schema,
 * and may change the target only while that token is the latest.
 */
public final class MigrationFence {
  /** For work that changes nothing, or that does no harm twice. */
  public static final MigrationFence NONE = new MigrationFence(null, new Token(0, ""));

  private static final String KIND = "migration";

  private final @Nullable TableLedger ledger;
  private final Token token;

  record Token(int version, String token) {}

  private MigrationFence(@Nullable TableLedger ledger, Token token) {
    this.ledger = ledger;
    this.token = token;
  }

  /** A job's first run has no copy to migrate, and must leave no trace if it is refused. */
  public static MigrationFence raise(TableLedger ledger) {
    if (ledger.head().isEmpty()) {
      return NONE;
    }
    Token token = new Token(LedgerRecords.VERSION, Digests.randomHex(16));
    ledger.setRecord(KIND, token);
    return new MigrationFence(ledger, token);
  }

  /** Call it first in a transaction. A later attempt then waits for the end of that. */
  public void check(Connection connection) throws SQLException {
    if (ledger != null && !ledger.records(connection).holds(KIND, token)) {
      throw LedgerRecords.overtaken();
    }
  }
}
