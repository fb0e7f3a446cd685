package io.pagekeel.internal.activities.engine.job;

import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.Scope;
import io.pagekeel.internal.contract.WhereClause;
import java.util.Optional;

/** A {@code where} that is not immutable may choose other rows on each page, and in each pass. */
public final class VolatileWhereCheck {
  private VolatileWhereCheck() {}

  /**
   * Refuses such a listing unless it is {@code allowed}, and then gives the note that goes with it.
   */
  public static Optional<String> check(Scope scope, boolean allowed) {
    WhereClause where = scope.layout().where();
    if (where == null || where.unsteady() == null) {
      return Optional.empty();
    }
    String problem = "\"where\" is not immutable, since " + where.unsteady();
    if (!allowed) {
      throw ErrorCode.INVALID_CONFIGURATION.error(
          problem + ", and such rows may go only into files and mirrors",
          "Compare columns with constants of their own type, as in created_at >= '2026-01-01'. For"
              + " a window that moves, use \"mode: mirror\".");
    }
    return Optional.of(
        problem
            + ": each page decides anew which rows pass it, and consistency \"materialized\" would"
            + " decide once");
  }
}
