package io.pagekeel.internal.endpoint.tools;

import com.google.common.collect.Sets;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.endpoint.dataset.DatasetSpec;
import io.pagekeel.internal.endpoint.identity.Identity;
import io.pagekeel.internal.endpoint.keys.KeyRing;
import io.pagekeel.internal.endpoint.page.Pager;
import io.pagekeel.internal.endpoint.snapshot.HeldSnapshots;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/** The tools that agents and workers have for datasets. None of them writes. */
public final class DatasetTools implements Tools {
  static final String LIST_PREFIX = "list_";
  static final String AGGREGATE_PREFIX = "aggregate_";

  /** The arguments that an aggregate tool takes beside its dataset's filters. */
  public static final Set<String> AGGREGATE_ARGUMENT_NAMES =
      Set.of(AgentCall.GROUP_BY, AgentCall.ORDER_BY, AgentCall.LIMIT);

  /** The arguments that a dataset's tools take beside its filters. */
  public static final Set<String> ARGUMENT_NAMES =
      Sets.union(DatasetSpec.RESERVED_NAMES, AGGREGATE_ARGUMENT_NAMES);

  private static final String INSTRUCTIONS =
      """
      These tools read a database, and change nothing. A list tool returns ONE page. While has_more \
      is true, call it again with the same filters, columns and order, and cursor=next_cursor. You \
      have every row only when has_more is false; a short or truncated page is not the end. If the \
      cursor has expired, call with the same filters, columns and order, no cursor, and the \
      arguments in error.resume. Never start again from the first page: that repeats rows. To count \
      or sum, use an aggregate tool, whose totals are of one instant, and do not add up pages. A \
      null argument is no filter. Large and exact numbers are strings.\
      """;

  private final Datasets datasets;
  private final ToolSet set;
  private final KeyRing keys;
  private final HeldSnapshots snapshots;

  /** Which tools agents get. */
  public enum ToolSet {
    /** Each dataset has tools of its own. */
    EACH,
    /** Three tools serve all datasets. */
    COMPACT;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  public DatasetTools(Datasets datasets, ToolSet set, KeyRing keys, HeldSnapshots snapshots) {
    this.snapshots = snapshots;
    this.datasets = datasets;
    this.set = set;
    this.keys = keys;
  }

  @Override
  public String instructions() {
    return INSTRUCTIONS;
  }

  @Override
  public List<ToolDefinition> list(RequestContext context) {
    Identity caller = context.caller();
    List<ToolDefinition> tools = new ArrayList<>();
    if (set == ToolSet.COMPACT) {
      tools.addAll(CompactSchemas.ALL);
    } else {
      AgentErrors.hidingCauses(caller, () -> datasets.readableBy(caller))
          .forEach(entry -> tools.addAll(new DatasetSchemas(entry, caller).tools()));
    }
    if (caller.bulk()) {
      Stream.of(BulkTool.values()).map(BulkTool::definition).forEach(tools::add);
    }
    return tools;
  }

  @Override
  public ToolResult call(Call call) {
    return AgentErrors.hidingCauses(call.caller(), () -> answer(call));
  }

  private ToolResult answer(Call call) {
    String tool = call.tool();
    Optional<ToolDefinition> compact =
        CompactSchemas.ALL.stream().filter(known -> known.name().equals(tool)).findAny();
    if (set == ToolSet.COMPACT && compact.isPresent()) {
      return callCompact(compact.get(), call);
    }
    if (tool.startsWith(LIST_PREFIX)) {
      return ofOwnTool(call, LIST_PREFIX, DatasetSpec.RESERVED_NAMES).list();
    }
    if (tool.startsWith(AGGREGATE_PREFIX)) {
      return ofOwnTool(call, AGGREGATE_PREFIX, AGGREGATE_ARGUMENT_NAMES).aggregate(keys);
    }
    if (BulkTool.named(tool).isEmpty()) {
      throw new UnknownToolException(tool);
    }
    return new BulkCall(datasets, snapshots, keys, call).answer();
  }

  private AgentCall ofOwnTool(Call call, String prefix, Set<String> options) {
    Pager pager = pagerOf(call, prefix);
    Set<String> known = new TreeSet<>(pager.dataset().spec().filters().keySet());
    known.addAll(options);
    Arguments arguments = new Arguments(call.arguments(), known);
    return new AgentCall(call, pager, arguments, arguments);
  }

  private Pager pagerOf(Call call, String prefix) {
    try {
      return datasets.pager(call.caller(), call.tool().substring(prefix.length()));
    } catch (PagekeelException e) {
      if (e.code() != ErrorCode.INVALID_ARGUMENT) {
        throw e;
      }
      throw new UnknownToolException(call.tool(), e.nextStep());
    }
  }

  private ToolResult callCompact(ToolDefinition tool, Call call) {
    Arguments arguments = new Arguments(call.arguments(), Schemas.argumentNames(tool));
    if (tool.equals(CompactSchemas.DESCRIBE)) {
      Optional.ofNullable(arguments.text("dataset"))
          .ifPresent(name -> datasets.refuseIfBroken(call.caller(), name));
      return new DescribeDatasetsCall(datasets.readableBy(call.caller()), call)
          .answer(arguments, keys);
    }
    Pager pager = datasets.pager(call.caller(), arguments.requiredText("dataset"));
    Arguments filters = arguments.members("filters", pager.dataset().spec().filters().keySet());
    AgentCall question = new AgentCall(call, pager, filters, arguments);
    return tool.equals(CompactSchemas.LIST) ? question.list() : question.aggregate(keys);
  }
}
