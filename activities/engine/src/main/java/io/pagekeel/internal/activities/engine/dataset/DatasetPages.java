package io.pagekeel.internal.activities.engine.dataset;

import static java.util.stream.Collectors.toMap;

import io.pagekeel.internal.activities.engine.ledger.Receipt;
import io.pagekeel.internal.activities.engine.source.Source;
import io.pagekeel.internal.contract.BulkArguments;
import io.pagekeel.internal.contract.DatasetRequest;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.Evidence;
import io.pagekeel.internal.contract.Key;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.contract.ParquetColumn;
import io.pagekeel.internal.contract.Plan;
import io.pagekeel.internal.contract.RowFormat;
import io.pagekeel.internal.contract.Scope;
import io.pagekeel.internal.contract.Signed;
import io.pagekeel.internal.contract.SignedPage;
import io.pagekeel.internal.workflows.Position;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads a dataset's rows by the plan of one pass, and checks that they are those asked for. */
record DatasetPages(DatasetSource source, Plan plan) {
  /**
   * These errors usually mean that the job or the dataset was edited, so the job looks for such an
   * edit to report.
   */
  private static final Set<ErrorCode> SIGNS_OF_AN_EDIT =
      Set.of(
          ErrorCode.BAD_REPLY,
          ErrorCode.CURSOR_SCOPE_MISMATCH,
          ErrorCode.INVALID_ARGUMENT,
          ErrorCode.ROWS_UNREACHABLE);

  /**
   * Reads a page of the pass.
   *
   * @param after the key after which it must begin
   * @param earlier the evidence of the stored page that it replaces, if any
   */
  Source.Page read(
      Position at, @Nullable Key after, int pageSize, int maxBytes, @Nullable Signed earlier) {
    Plan.Range range = plan.ranges().get(at.range());
    Map<String, String> types =
        Stream.ofNullable(plan.parquet())
            .flatMap(List::stream)
            .collect(toMap(ParquetColumn::name, ParquetColumn::type));
    boolean byKey = at.cursor() == null;
    BulkArguments.ReadPage read =
        new BulkArguments.ReadPage(
            plan.format(),
            types,
            pageSize,
            maxBytes,
            at.cursor(),
            byKey ? after : null,
            byKey ? range.until() : null,
            byKey ? plan.snapshot() : null,
            null,
            true,
            earlier);
    Supplier<SignedPage> call =
        () ->
            source
                .calls()
                .page(
                    source.request(plan),
                    read,
                    plan.requestKey(at.range(), at.page()),
                    evidence -> objection(evidence, at, after));
    try {
      SignedPage page = reportingEdits(call);
      return new Source.Page(Receipt.of(at, page), page.rows());
    } catch (PagekeelException e) {
      boolean wasUndone = e.code() == ErrorCode.CURSOR_SCOPE_MISMATCH && plan.snapshot() == null;
      throw wasUndone ? undoneChange(at).causedBy(e) : e;
    }
  }

  /**
   * Why the page is not the next one of the plan, if it is not. If the source was altered, it
   * throws the error that the endpoint gives for a cursor.
   */
  private Optional<String> objection(Evidence evidence, Position at, @Nullable Key after) {
    if (evidence.sourcePin() == null || !plan.isOfItsSource(evidence)) {
      throw ErrorCode.CURSOR_SCOPE_MISMATCH.error("the source was altered", "Run the job again.");
    }
    return plan.objection(evidence, at.range(), at.page(), after);
  }

  /**
   * The error for a change of the source that has been undone since. It makes the workflow ask for
   * the page again, by key.
   */
  private static PagekeelException undoneChange(Position at) {
    ErrorCode code = at.cursor() == null ? ErrorCode.UNAVAILABLE : ErrorCode.CURSOR_EXPIRED;
    return code.error(
        "a page met an altered source, which is now as the pass began with it",
        "Check that the URL always leads to the same database, and run the job again.");
  }

  /** The rows between two keys as CSV, apart from the pass's pages. */
  SignedPage between(@Nullable Key after, @Nullable Key until, int pageSize) {
    return readOutsidePass(
        source.request(plan),
        BulkArguments.ReadPage.between(after, until, RowFormat.CSV, pageSize),
        plan.scope(),
        evidence ->
            Objects.equals(after, evidence.after()) && Objects.equals(until, evidence.until()));
  }

  /** The rows that have these keys now, as CSV, in this run's window or not. */
  SignedPage withKeys(List<Key> keys) {
    DatasetSource wholeJob = source.withoutWindow();
    Scope scope =
        source.window().isEmpty()
            ? plan.definition()
            : wholeJob.describe(plan.reading(), plan.definition().columnNames());
    return readOutsidePass(
        wholeJob.request(plan).withKeys(keys),
        BulkArguments.ReadPage.between(null, null, RowFormat.CSV, keys.size()),
        scope.narrowedTo(keys).hash(),
        evidence -> evidence.after() == null);
  }

  private SignedPage readOutsidePass(
      DatasetRequest request,
      BulkArguments.ReadPage read,
      String scope,
      Predicate<Evidence> inPlace) {
    return reportingEdits(() -> source.calls().pageOutsidePass(request, read, scope, inPlace));
  }

  /**
   * Reads the page. If an edit of the job or the dataset explains a failure, it reports that edit.
   */
  private SignedPage reportingEdits(Supplier<SignedPage> page) {
    try {
      return page.get();
    } catch (PagekeelException e) {
      if (SIGNS_OF_AN_EDIT.contains(e.code())) {
        new DatasetChanges(source).refuseChanges(plan, plan.format());
      }
      throw e;
    }
  }
}
