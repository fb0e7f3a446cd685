package io.pagekeel.internal.activities.apis.listing;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.pagekeel.internal.activities.engine.ledger.LedgerRecords;
import io.pagekeel.internal.activities.engine.ledger.OpenPass;
import io.pagekeel.internal.activities.engine.ledger.Receipt;
import io.pagekeel.internal.activities.engine.ledger.SourceConclusion;
import io.pagekeel.internal.activities.engine.location.Location;
import io.pagekeel.internal.activities.engine.repair.ReportRows;
import io.pagekeel.internal.activities.engine.source.ReadSettings;
import io.pagekeel.internal.activities.engine.source.ScopeChanges;
import io.pagekeel.internal.activities.engine.source.Source;
import io.pagekeel.internal.contract.Consistency;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.Json;
import io.pagekeel.internal.contract.PageFormat;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.contract.Plan;
import io.pagekeel.internal.contract.ReadMode;
import io.pagekeel.internal.contract.RowFormat;
import io.pagekeel.internal.contract.Scope;
import io.pagekeel.internal.contract.SignatureVerifier;
import io.pagekeel.internal.contract.SignedPage;
import io.pagekeel.internal.contract.SignedPlan;
import io.pagekeel.internal.contract.SourceBaseline;
import io.pagekeel.internal.workflows.JobId;
import io.pagekeel.internal.workflows.PassResult;
import io.pagekeel.internal.workflows.Position;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Reads the lines of a reconciliation's latest report as rows. Each has the compared columns and
 * {@link #KIND}.
 *
 * @param job the reconciliation, for messages
 * @param kinds the kinds of line to read
 */
public record ReportSource(JobId job, Location report, Set<String> kinds, RowFormat format)
    implements Source {
  public static final String KIND = "_kind";
  private static final int MAX_LINES_IN_A_PAGE = 10_000;

  /**
   * What a page's receipt keeps.
   *
   * @param next where the following page begins in the file
   */
  record State(int version, long next) {}

  @Override
  public Scope describe(ReadMode reading) {
    return scopeOf(header());
  }

  /** Whether the reconciliation has written its rows. */
  public boolean isWritten() {
    return ReportRows.beside(report).header().isPresent();
  }

  private ReportRows.Header header() {
    String runIt =
        "Run \"pagekeel run " + job.forCommands() + "\" until it completes, and then this job.";
    ReportRows.Header header =
        ReportRows.beside(report)
            .header()
            .filter(found -> JobId.parse(found.job()).equals(job))
            .orElseThrow(
                () ->
                    ErrorCode.INVALID_CONFIGURATION.error(
                        "job \""
                            + job
                            + "\" has no report with whole rows yet, or this process cannot see it",
                        runIt));
    if (!header.complete()) {
      throw ErrorCode.INVALID_CONFIGURATION.error(
          "the pass of job \"" + job + "\" stopped after it wrote its report", runIt);
    }
    if (header.columns().stream().anyMatch(column -> column.name().equals(KIND))) {
      throw ErrorCode.INVALID_CONFIGURATION.error(
          "job \""
              + job
              + "\" compares a column named "
              + KIND
              + ", which a report's row adds itself",
          "Leave that column out of it.");
    }
    return header;
  }

  private Scope scopeOf(ReportRows.Header header) {
    ReportItems rows = new ReportItems(header, format);
    return new Scope(
        Scope.REPORT,
        "",
        header.pass(),
        List.of(),
        List.of(),
        rows.fields(),
        true,
        Consistency.LIVE,
        null,
        null,
        new TreeMap<>(),
        List.of("the report of " + job, "the kinds " + new TreeSet<>(kinds)),
        rows.layout(),
        null);
  }

  @Override
  public SignedPlan plan(
      String pass,
      PageFormat pages,
      ReadSettings pace,
      ReadMode reading,
      @Nullable SourceBaseline since) {
    ReportRows.Header header = header();
    return ListingSource.planOf(
        pass, scopeOf(header), new ReportItems(header, format).mapping(), pages, reading);
  }

  @Override
  public Optional<String> whyOutdated(Plan unfinished) {
    Scope was = unfinished.definition();
    return was.isOfReport() && !was.table().equals(header().pass())
        ? Optional.of(replaced())
        : Optional.empty();
  }

  @Override
  public void checkUnchanged(SignedPlan unfinished, RowFormat rows) {
    ScopeChanges.refuse(unfinished.plan(), describe(ReadMode.AS_ORDERED), rows);
  }

  @Override
  public SourceConclusion conclude(OpenPass pass) {
    return new SourceConclusion(
        null, new PassResult.Remarks(List.of(), 0, pass.plan().definition().table()));
  }

  @Override
  public Page read(OpenPass pass, Position at, int pageSize, int maxBytes) {
    long offset =
        at.page() == 0
            ? 0
            : stateOf(pass.receipt(0, at.page() - 1).orElseThrow(() -> pass.lacks("the last page")))
                .next();
    ReportRows.Part part =
        ReportRows.beside(report)
            .readOf(
                pass.plan().definition().table(),
                offset,
                Math.min(pageSize, MAX_LINES_IN_A_PAGE),
                maxBytes / 2)
            .orElseThrow(() -> outdate(pass));
    ReportItems items = new ReportItems(part.header(), format);
    ItemPage rows = ItemPage.of(items.mapping(), pass.plan());
    List<ReportRows.Line> lines =
        part.lines().stream().filter(line -> kinds.contains(line.kind())).toList();
    lines.forEach(line -> rows.add(line.key().toString(), items.of(line)));
    SignedPage page =
        new UnsignedEvidence(
                pass.plan(), at.page(), pageSize, part.next() != null, null, Instant.now())
            .over(rows.finish(), lines.size());
    return new Page(
        Receipt.of(at, page)
            .with(
                Json.MAPPER.valueToTree(
                    new State(LedgerRecords.VERSION, requireNonNullElse(part.next(), 0L)))),
        page.rows());
  }

  private static State stateOf(Receipt page) {
    return Json.MAPPER.convertValue(requireNonNull(page.sourceState()), State.class);
  }

  private PagekeelException outdate(OpenPass pass) {
    pass.outdate(replaced());
    return ErrorCode.PASS_OUTDATED.error(replaced(), "Run the job again.");
  }

  private String replaced() {
    return "job \"" + job + "\" has written another report, which is read in the place of the last";
  }

  @Override
  public SignatureVerifier trust() {
    return SignatureVerifier.UNSIGNED;
  }

  @Override
  public void release(Plan plan) {}
}
