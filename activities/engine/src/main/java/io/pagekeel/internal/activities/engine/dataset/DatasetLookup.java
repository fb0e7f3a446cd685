package io.pagekeel.internal.activities.engine.dataset;

import io.pagekeel.internal.activities.engine.source.RowLookup;
import io.pagekeel.internal.contract.BulkArguments;
import io.pagekeel.internal.contract.BulkTools;
import io.pagekeel.internal.contract.Consistency;
import io.pagekeel.internal.contract.DatasetRequest;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.Json;
import io.pagekeel.internal.contract.Key;
import io.pagekeel.internal.contract.PageArrays;
import io.pagekeel.internal.contract.ReadMode;
import io.pagekeel.internal.contract.RowFormat;
import io.pagekeel.internal.contract.Scope;
import io.pagekeel.internal.contract.SignedPage;
import io.pagekeel.internal.contract.TableLayout;
import java.io.Reader;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Asks a dataset for rows by their key. */
final class DatasetLookup implements RowLookup {
  /** Keeps a request well within the endpoint's limit. */
  private static final int KEY_BYTES_AT_ONCE = 256 << 10;

  private final DatasetSource run;
  private final DatasetSource source;
  private final Scope scope;

  /** The scope of all the job's rows, in the order of their key. Null until it is needed. */
  private @Nullable Scope wholeJob;

  DatasetLookup(DatasetSource run, Scope scope) {
    this.run = run;
    this.source = run.withoutWindow();
    this.scope = scope;
  }

  @Override
  public boolean findsRows() {
    return !scope.layout().key().isEmpty() && scope.consistency() != Consistency.MATERIALIZED;
  }

  @Override
  public <E extends Exception> void read(List<Key> keys, RowFormat format, Reader<E> reader)
      throws E {
    if (fitInACall(keys)) {
      SignedPage page = page(keys, format);
      if (!page.evidence().hasMore()) {
        reader.read(page.rows());
        PageArrays.giveBack(page.rows());
        return;
      }
      if (keys.size() == 1) {
        throw ErrorCode.KEY_NOT_UNIQUE.error(
            "several rows of "
                + scope.table()
                + " have the key ("
                + String.join(", ", scope.layout().key())
                + ") = "
                + keys.get(0),
            "Mend those rows, or name a key that is unique. Then run the job again.");
      }
    }
    int half = keys.size() / 2;
    read(keys.subList(0, half), format, reader);
    read(keys.subList(half, keys.size()), format, reader);
  }

  @Override
  public boolean hasWindow() {
    return !run.window().isEmpty();
  }

  @Override
  public boolean hasRowsOutsideWindow() {
    return hasWindow() && source.hasMoreRowsThan(run.count());
  }

  @Override
  public TableLayout layoutOfWholeJob() {
    return wholeJob().layout();
  }

  private static boolean fitInACall(List<Key> keys) {
    return keys.size() == 1
        || (keys.size() <= BulkTools.MAX_KEYS && Json.write(keys).length() < KEY_BYTES_AT_ONCE);
  }

  private SignedPage page(List<Key> keys, RowFormat format) {
    return source
        .calls()
        .pageOutsidePass(
            request().withKeys(keys),
            BulkArguments.ReadPage.between(null, null, format, keys.size()),
            wholeJob().narrowedTo(keys).hash(),
            evidence -> evidence.after() == null);
  }

  private Scope wholeJob() {
    if (wholeJob == null) {
      wholeJob = describe();
    }
    return wholeJob;
  }

  private Scope describe() {
    Scope now = source.calls().ask(BulkTools.DESCRIBE, request(), Scope.class);
    if (!now.database().equals(scope.database()) || !now.columns().equals(scope.columns())) {
      throw ErrorCode.SCHEMA_CHANGED.error(
          scope.table() + " changed while it was being read", "Run the job again.");
    }
    return now;
  }

  private DatasetRequest request() {
    return source.request(ReadMode.BY_KEY).withColumns(scope.columnNames());
  }
}
