package io.pagekeel.internal.starter.config;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.node.TextNode;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.Json;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.contract.Scope;
import io.pagekeel.internal.contract.Suggestions;
import io.pagekeel.internal.contract.TableLayout;
import io.pagekeel.internal.endpoint.identity.Identity;
import io.pagekeel.internal.postgres.keyset.Operator;
import io.pagekeel.internal.starter.config.endpoint.DatasetConfig;
import io.pagekeel.internal.starter.config.job.JobEntry;
import io.pagekeel.internal.starter.config.job.ParametersConfig;
import io.pagekeel.internal.starter.config.setting.Setting;
import io.pagekeel.internal.starter.config.sink.Sinks;
import io.pagekeel.internal.starter.config.source.DatasetKind;
import io.pagekeel.internal.starter.config.source.ReportKind;
import io.pagekeel.internal.starter.config.source.Sources;
import io.pagekeel.internal.starter.wiring.Resources;
import io.pagekeel.internal.web.ExactJson;
import io.pagekeel.internal.workflows.JobId;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Checks the arguments that a job is given, and finds the one run that they stand for. It starts
 * nothing.
 */
public record RunIdentifier(JobEntry job) {
  /** Ledgers and workflows hold a run's id. */
  private static final int MAX_ID_LENGTH = 2000;

  private static final Pattern JSON_OR_ARRAY = Pattern.compile("[\"{\\[]|null$");

  /**
   * For a command or a workflow, which may name the client to run as.
   *
   * @throws PagekeelException unless the arguments are those of the job, and values that its
   *     dataset takes
   */
  public JobId asClient(Map<String, JsonNode> arguments, @Nullable String client) {
    boolean asCaller = new ParametersConfig(job).runsAsCaller();
    if (asCaller && client == null) {
      throw ErrorCode.INVALID_ARGUMENT.error(
          "job \"" + name() + "\" runs as its caller, and no client was named",
          "Name one with --client, or with \"client\" in a workflow's input.");
    }
    if (!asCaller && client != null) {
      throw ErrorCode.INVALID_ARGUMENT.error(
          "job \"" + name() + "\" does not have \"client: caller\", so it takes no client",
          "Leave the client out.");
    }
    Identity starter = client == null ? null : job.endpoint().clients().named(client);
    Setting dataset = origin().from().get("dataset");
    try (Resources resources =
        Resources.hosting(() -> job.endpoint().settings(Set.of(dataset.text())))) {
      return identify(arguments, starter, resources);
    }
  }

  /**
   * Refuses a job that could not be given its arguments, or whose runs would share a file with each
   * other or with another job.
   */
  public void checkJob() {
    new ParametersConfig(job).check();
    JobPaths.refuseShared(job);
  }

  /**
   * Returns the run that these arguments stand for. {@code starter} is the client that starts it,
   * or null for the operator.
   */
  public JobId identify(
      Map<String, JsonNode> arguments, @Nullable Identity starter, Resources resources) {
    ParametersConfig parameters = new ParametersConfig(job);
    checkJob();
    checkNames(arguments, parameters.names());
    if (readsReport()) {
      return new RunIdentifier(origin()).identify(arguments, starter, resources).renamed(name());
    }
    JobId owned = JobId.of(name());
    if (parameters.runsAsCaller()) {
      Identity caller = requireNonNull(starter);
      refuseUnlessReader(caller);
      owned = owned.ownedBy(caller.tenant(), caller.environment());
    }
    if (!parameters.readsDataset()) {
      return ofApi(owned, arguments);
    }
    if (arguments.isEmpty()) {
      return owned;
    }
    boolean appliesMaxSpan = starter != null && !starter.bulk() && choosesSpan(parameters);
    arguments.forEach(RunIdentifier::checkShape);
    Scope asked = describe(owned, arguments, appliesMaxSpan, resources);
    JobId run = with(owned, spelled(asked), arguments.keySet());
    // Workers read the values from the id, so each must pick the same rows when it is read again.
    Scope readAgain = describe(owned, run.parameters(), appliesMaxSpan, resources);
    if (!asked.layout().filters().equals(readAgain.layout().filters())) {
      throw ErrorCode.INVALID_ARGUMENT.error(
          "an argument of job \"" + name() + "\" has no single spelling", "Give a simpler value.");
    }
    return run;
  }

  /** An API's arguments are sent as they are given, so each spelling is a run of its own. */
  private JobId ofApi(JobId owned, Map<String, JsonNode> arguments) {
    Map<String, JsonNode> texts = new HashMap<>();
    arguments.forEach((name, value) -> texts.put(name, TextNode.valueOf(text(name, value))));
    JobId run = with(owned, texts, texts.keySet());
    try {
      Sources.KINDS.of(job.from()).read(job.as(run), Sinks.of(job).format(job));
    } catch (PagekeelException e) {
      // This process may lack the job's variables. The worker reads it again, and names any
      // mistake.
      if (e.code() != ErrorCode.INVALID_CONFIGURATION) {
        throw e;
      }
    }
    return run;
  }

  private static String text(String name, JsonNode value) {
    String text = value.isValueNode() ? ExactJson.text(value) : null;
    if (text == null
        || text.isBlank()
        || text.contains("\0")
        || !UTF_8.newEncoder().canEncode(text)) {
      throw ErrorCode.INVALID_ARGUMENT.error(
          "\"" + name + "\" must be one text or number that is not blank", "Correct it.");
    }
    return text;
  }

  private boolean readsReport() {
    return job.from().get("report").isSet();
  }

  /** The job that reads the rows from their source: this one, or the one whose report it reads. */
  private JobEntry origin() {
    return readsReport() ? ReportKind.reconciliation(job) : job;
  }

  /** False if the job runs as its caller, and its source is not for this one. */
  public boolean mayRunAs(Identity caller) {
    ParametersConfig parameters = new ParametersConfig(job);
    if (!parameters.runsAsCaller()) {
      return true;
    }
    if (readsReport()) {
      return new RunIdentifier(origin()).mayRunAs(caller);
    }
    if (!parameters.readsDataset()) {
      return caller.tenant() != null || !job.endpoint().clients().hasTenants();
    }
    List<String> readers = parameters.dataset().get("clients").names();
    if (readers.isEmpty() && DatasetConfig.isGroup(parameters.dataset())) {
      return caller.bulk() && caller.tenant() == null;
    }
    return readers.isEmpty() || readers.contains(caller.client());
  }

  private void refuseUnlessReader(Identity caller) {
    if (mayRunAs(caller)) {
      return;
    }
    if (!new ParametersConfig(job).readsDataset()) {
      throw ErrorCode.INVALID_ARGUMENT.error(
          "client \""
              + caller.client()
              + "\" has no tenant, and job \""
              + name()
              + "\" asks its API for one tenant's items",
          "Use a client that has a tenant.");
    }
    throw ErrorCode.INVALID_ARGUMENT.error(
        "client \"" + caller.client() + "\" may not read the dataset of job \"" + name() + "\"",
        "Add it to the dataset's \"clients\", or use another.");
  }

  private void checkNames(Map<String, JsonNode> arguments, List<String> parameters) {
    for (String given : arguments.keySet()) {
      if (!parameters.contains(given)) {
        throw ErrorCode.INVALID_ARGUMENT.error(
            "job \"" + name() + "\" has no parameter " + Json.write(given),
            Suggestions.suggest(given, parameters));
      }
    }
    List<String> missing =
        parameters.stream()
            .filter(name -> arguments.getOrDefault(name, NullNode.instance).isNull())
            .toList();
    if (!missing.isEmpty()) {
      throw ErrorCode.INVALID_ARGUMENT.error(
          "job \"" + name() + "\" needs a value for " + String.join(" and ", missing),
          "Give each under \"arguments\", or with --set NAME=VALUE.");
    }
  }

  private boolean choosesSpan(ParametersConfig parameters) {
    if (job.from().get("url").isSet()) {
      return false;
    }
    Setting span = parameters.dataset().get("max_span");
    return span.isSet()
        && Stream.of("from", "to")
            .anyMatch(end -> parameters.names().contains(span.get(end).text()));
  }

  private static void checkShape(String name, JsonNode value) {
    if (!each(value).stream().allMatch(one -> one.isValueNode() && !one.isNull())) {
      throw ErrorCode.INVALID_ARGUMENT.error(
          "\"" + name + "\" must be one value, or a list of values", "Correct it.");
    }
  }

  private static List<JsonNode> each(JsonNode value) {
    return value.isArray() ? Json.elements(value) : List.of(value);
  }

  private Scope describe(
      JobId owned, Map<String, JsonNode> arguments, boolean appliesMaxSpan, Resources resources) {
    return new DatasetKind()
        .reference(job.as(owned), arguments)
        .describe(resources, appliesMaxSpan);
  }

  /** Each filter's value in its canonical spelling, so that equal values give one run. */
  private static Map<String, JsonNode> spelled(Scope scope) {
    Map<String, JsonNode> values = new HashMap<>();
    // Both are in the order of the filters' names.
    Iterator<TableLayout.Restriction> restrictions = scope.layout().filters().iterator();
    scope.filters().forEach((name, shown) -> values.put(name, spelled(shown, restrictions.next())));
    return values;
  }

  /** A row shows JSON and arrays as such, but a filter takes them as PostgreSQL's text. */
  private static JsonNode spelled(JsonNode shown, TableLayout.Restriction restriction) {
    List<String> texts = restriction.values();
    if (texts.stream().noneMatch(text -> JSON_OR_ARRAY.matcher(text).lookingAt())) {
      return shown;
    }
    boolean isList = restriction.operator().equals(Operator.IN.toString());
    return Json.MAPPER.valueToTree(isList ? texts : texts.get(0));
  }

  private JobId with(JobId owned, Map<String, JsonNode> values, Set<String> parameters) {
    JobId run = owned;
    for (String parameter : parameters) {
      run = run.withParameter(parameter, requireNonNull(values.get(parameter)));
    }
    if (run.text().length() > MAX_ID_LENGTH) {
      throw ErrorCode.INVALID_ARGUMENT.error(
          "the arguments of job \"" + name() + "\" take more than " + MAX_ID_LENGTH + " characters",
          "Give shorter values, or split a list over several runs.");
    }
    return run;
  }

  private String name() {
    return job.id().name();
  }
}
