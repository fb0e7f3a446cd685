package io.pagekeel.internal.endpoint.tools;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Maps;
import io.pagekeel.internal.contract.Digests;
import io.pagekeel.internal.contract.Json;
import io.pagekeel.internal.endpoint.dataset.Dataset;
import io.pagekeel.internal.endpoint.dataset.DatasetSpec;
import io.pagekeel.internal.endpoint.dataset.Grouping;
import io.pagekeel.internal.endpoint.dataset.Measure;
import io.pagekeel.internal.endpoint.directory.DatasetEntry;
import io.pagekeel.internal.endpoint.keys.KeyRing;
import io.pagekeel.internal.postgres.catalogue.Column;
import io.pagekeel.internal.postgres.keyset.SortColumn;
import io.pagekeel.internal.postgres.keyset.TextSearch;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Answers {@code describe_datasets}, with a line of JSON for each dataset. */
record DescribeDatasetsCall(List<DatasetEntry> readable, Call call) {
  private static final int PAGE_BYTES = DatasetSpec.Access.DEFAULT.maxPageBytes();

  /**
   * What the endpoint states about the descriptions.
   *
   * @param total how many datasets match, on this and other pages
   * @param brief whether each has only its name, description and columns' names
   */
  record Statement(
      boolean hasMore,
      @Nullable String nextCursor,
      int count,
      int total,
      boolean brief,
      String itemsSha256,
      String kind,
      int version,
      String traceId) {
    static final String KIND = "datasets";
    static final int VERSION = 1;
  }

  ToolResult answer(Arguments arguments, KeyRing keys) {
    List<DatasetEntry> matching = matching(arguments.text("dataset"), arguments.text("search"));
    boolean brief = fitting(matching, this::inFull).size() < matching.size();
    String after = requireNonNullElse(arguments.text("cursor"), "");
    List<DatasetEntry> rest =
        matching.stream().filter(entry -> entry.name().compareTo(after) > 0).toList();
    List<String> lines = fitting(rest, brief ? DescribeDatasetsCall::briefly : this::inFull);

    boolean hasMore = lines.size() < rest.size();
    ByteBuffer rows = ByteBuffer.wrap(String.join("", lines).getBytes(UTF_8));
    Statement statement =
        new Statement(
            hasMore,
            hasMore ? rest.get(lines.size() - 1).name() : null,
            lines.size(),
            matching.size(),
            brief,
            Digests.sha256Hex(rows),
            Statement.KIND,
            Statement.VERSION,
            call.traceId());
    return ToolResult.signedWithItems(statement, keys.signer().sign(statement), rows);
  }

  private List<DatasetEntry> matching(@Nullable String name, @Nullable String search) {
    List<String> names = readable.stream().map(DatasetEntry::name).toList();
    if (name != null && !names.contains(name)) {
      throw Datasets.unknown(name, names);
    }
    String wanted = TextSearch.fold(requireNonNullElse(search, ""));
    return readable.stream()
        .filter(entry -> name == null || entry.name().equals(name))
        .filter(entry -> words(entry).anyMatch(word -> TextSearch.fold(word).contains(wanted)))
        .sorted(Comparator.comparing(DatasetEntry::name))
        .toList();
  }

  private static Stream<String> words(DatasetEntry entry) {
    return Stream.concat(
        Stream.of(entry.name(), requireNonNullElse(entry.dataset().spec().description(), "")),
        entry.dataset().columns().stream().map(Column::name));
  }

  /** The lines of as many as fit a page, and of the first in any case. */
  private static List<String> fitting(
      List<DatasetEntry> entries, Function<DatasetEntry, ObjectNode> description) {
    List<String> lines = new ArrayList<>();
    int bytes = 0;
    for (DatasetEntry entry : entries) {
      String line = Json.write(description.apply(entry)) + "\n";
      bytes += line.getBytes(UTF_8).length;
      if (bytes > PAGE_BYTES && !lines.isEmpty()) {
        break;
      }
      lines.add(line);
    }
    return lines;
  }

  private static ObjectNode briefly(DatasetEntry entry) {
    ObjectNode json = Json.MAPPER.createObjectNode().put("name", entry.name());
    Optional.ofNullable(entry.dataset().spec().description())
        .ifPresent(text -> json.put("description", text));
    return json.putPOJO("columns", entry.dataset().columns().stream().map(Column::name).toList());
  }

  private ObjectNode inFull(DatasetEntry entry) {
    Dataset dataset = entry.dataset();
    DatasetSpec spec = dataset.spec();
    ObjectNode json =
        briefly(entry)
            .putPOJO("columns", dataset.columns().stream().map(DatasetSchemas::column).toList())
            .putPOJO("order", dataset.order().stream().map(SortColumn::toString).toList())
            .putPOJO("consistency", spec.paging())
            .putPOJO(
                "filters", Maps.transformValues(spec.filters(), filter -> filter(filter, dataset)));
    new DatasetSchemas(entry, call.caller()).span().ifPresent(span -> json.put("max_span", span));
    putUnlessEmpty(json, "required", FilterSchemas.required(spec, call.caller()));
    putUnlessEmpty(json, "orders", spec.queryOptions().orders());
    putUnlessEmpty(
        json, "group_by", Maps.transformValues(spec.queryOptions().groups(), Grouping::toString));
    putUnlessEmpty(
        json, "measures", Maps.transformValues(spec.queryOptions().measures(), Measure::toString));
    putUnlessEmpty(json, "refers_to", entry.leadsTo());
    putUnlessEmpty(json, "referred_to_by", entry.reachedFrom());
    return json;
  }

  private static String filter(DatasetSpec.Filter filter, Dataset dataset) {
    String comparison = dataset.relation().column(filter.column()).name() + " " + filter.operator();
    return filter.description() == null
        ? comparison
        : comparison + " (" + filter.description() + ")";
  }

  private static void putUnlessEmpty(ObjectNode json, String name, Object value) {
    JsonNode members = Json.MAPPER.valueToTree(value);
    if (!members.isEmpty()) {
      json.set(name, members);
    }
  }
}
