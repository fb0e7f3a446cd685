package io.pagekeel.internal.activities.tables.write;

import io.pagekeel.internal.activities.engine.sink.RejectPolicy;
import io.pagekeel.internal.activities.tables.ledger.PendingRows;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Puts refused rows in the ledger, in the transaction that writes the others. */
public record SetAsideRows(
    TableMapping target,
    PendingRows store,
    String pass,
    RejectPolicy policy,
    boolean retriesConflicts)
    implements RefusedRows {
  /** For the last attempt of a pass at its rows. */
  public static RefusedRows of(
      TableMapping target, PendingRows store, String pass, RejectPolicy policy) {
    return policy.allowed()
        ? new SetAsideRows(target, store, pass, policy, /* retriesConflicts= */ false)
        : FAIL;
  }

  /**
   * For a page. A row that conflicts with others counts towards the limit only if it still does at
   * the end of its pass.
   */
  public static RefusedRows ofPage(
      TableMapping target, PendingRows store, String pass, RejectPolicy policy) {
    return policy.allowed()
        ? new SetAsideRows(target, store, pass, policy, /* retriesConflicts= */ true)
        : FAIL;
  }

  @Override
  public void add(List<Row> rows) throws SQLException {
    store.add(pass, rows.stream().map(this::stored).toList());
    if (store.rejectedBy(pass) > policy.max()) {
      throw policy.tooMany(rows.get(0).cause().getMessage());
    }
  }

  private PendingRows.Row stored(Row row) {
    Map<String, @Nullable String> byName = new LinkedHashMap<>();
    List<String> names = target.layout().names();
    for (int i = 0; i < names.size(); i++) {
      byName.put(names.get(i), row.values().get(i));
    }
    return new PendingRows.Row(
        target.keyOf(row.values()),
        byName,
        row.cause().getMessage(),
        retriesConflicts && row.conflicts());
  }

  @Override
  public int limit() {
    return policy.max();
  }
}
