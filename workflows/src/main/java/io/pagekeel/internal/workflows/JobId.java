package io.pagekeel.internal.workflows;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.TextNode;
import com.google.common.base.Strings;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.Json;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.time.LocalDate;
import java.time.format.DateTimeParseException;
import java.util.Collections;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Which job is meant: its name in the configuration, and the arguments that it runs with. A date is
 * one of those. Each has a workflow, a ledger and an outbox of its own. Histories and ledgers keep
 * its {@link #text}.
 *
 * @param tablePass null unless it names a pass over one table of a group
 */
public record JobId(
    String name, SortedMap<String, String> arguments, @Nullable TablePass tablePass) {
  /** A pass over one table of a group. */
  public record TablePass(TableMethod method, TableStatus.Member member) {}

  private static final Pattern TABLE_PASS =
      Pattern.compile("(?s)(.*)/(\\w+)\\?table=([^&]*)&dataset=([^&]*)&target=([^&]*)");

  /**
   * The arguments of a job that runs as its caller. The first is always there, and empty for a
   * caller without one.
   */
  public static final String TENANT = "tenant";

  public static final String ENVIRONMENT = "environment";

  /** The argument of a job that uses {@code {date}}, for its run on one date. */
  private static final String DATE = "date";

  /** Names the ledger that keeps such a job's dates. */
  private static final String ALL_DATES = "dates";

  /** No parameter may have one of these names. */
  public static final Set<String> RESERVED = Set.of(TENANT, ENVIRONMENT, DATE, ALL_DATES);

  /** Ends the name of an argument whose value is a JSON array. */
  private static final String LIST = "[]";

  private static final Pattern PAIR = Pattern.compile("([\\w.*%+-]++)=([\\w.*%+-]*+)");

  public JobId {
    arguments = Collections.unmodifiableSortedMap(new TreeMap<>(arguments));
  }

  public JobId(String name, SortedMap<String, String> arguments) {
    this(name, arguments, null);
  }

  public static JobId of(String name) {
    return new JobId(name, new TreeMap<>());
  }

  /** Reads what {@link #text} has written. Any other text is a name. */
  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  public static JobId parse(String text) {
    try {
      return parseParts(text);
    } catch (IllegalArgumentException | DateTimeParseException malformed) {
      return of(text);
    }
  }

  private static JobId parseParts(String text) {
    Matcher pass = TABLE_PASS.matcher(text);
    Optional<TableMethod> method =
        pass.matches() ? TableMethod.named(pass.group(2)) : Optional.empty();
    if (method.isEmpty()) {
      return parseArguments(text);
    }
    TableStatus.Member member =
        new TableStatus.Member(decode(pass.group(3)), decode(pass.group(4)), decode(pass.group(5)));
    JobId child = parse(pass.group(1)).child(method.get(), member);
    // Recorded histories spell a date as if it were a table.
    return method.get() == TableMethod.DATE || child.text().equals(text) ? child : of(text);
  }

  private static JobId parseArguments(String text) {
    int questionMark = text.lastIndexOf('?');
    if (questionMark < 0) {
      return of(text);
    }
    JobId id = of(text.substring(0, questionMark));
    for (String pair : text.substring(questionMark + 1).split("&", -1)) {
      Matcher sides = PAIR.matcher(pair);
      if (!sides.matches()) {
        return of(text);
      }
      String argument = decode(sides.group(1));
      String value = decode(sides.group(2));
      id = argument.equals(DATE) ? id.on(LocalDate.parse(value)) : id.with(argument, value);
    }
    return id.text().equals(text) ? id : of(text);
  }

  /** The job that runs one table or one date of this one. */
  public JobId child(TableMethod method, TableStatus.Member member) {
    if (method == TableMethod.DATE) {
      return on(LocalDate.parse(member.table()));
    }
    return new JobId(name, arguments, new TablePass(method, member));
  }

  /** The job that this table or date is a part of. Empty if it is no part of another. */
  public Optional<JobId> parent() {
    if (tablePass != null) {
      return Optional.of(new JobId(name, arguments));
    }
    return date().map(date -> undated());
  }

  public JobId with(String argument, String value) {
    SortedMap<String, String> all = new TreeMap<>(arguments);
    all.put(argument, value);
    return new JobId(name, all);
  }

  /** With a value for a parameter: one scalar, or an array of them. */
  public JobId withParameter(String parameter, JsonNode value) {
    return value.isArray()
        ? with(parameter + LIST, Json.write(value))
        : with(parameter, value.asText());
  }

  /** The value of each parameter, as a filter takes it. */
  public SortedMap<String, JsonNode> parameters() {
    SortedMap<String, JsonNode> values = new TreeMap<>();
    arguments.forEach(
        (argument, text) -> {
          if (argument.endsWith(LIST)) {
            values.put(argument.substring(0, argument.length() - LIST.length()), list(text));
          } else if (!RESERVED.contains(argument)) {
            values.put(argument, TextNode.valueOf(text));
          }
        });
    return values;
  }

  private JsonNode list(String text) {
    try {
      return Json.MAPPER.readTree(text);
    } catch (JsonProcessingException e) {
      throw ErrorCode.INVALID_ARGUMENT
          .error(
              "a list among the arguments of job \"" + name + "\" is malformed",
              "Give the arguments with --set.")
          .causedBy(e);
    }
  }

  public JobId ownedBy(@Nullable String tenant, @Nullable String environment) {
    JobId owned = with(TENANT, requireNonNullElse(tenant, ""));
    return environment == null ? owned : owned.with(ENVIRONMENT, environment);
  }

  public @Nullable String tenant() {
    return Strings.emptyToNull(arguments.get(TENANT));
  }

  public @Nullable String environment() {
    return arguments.get(ENVIRONMENT);
  }

  public JobId on(LocalDate date) {
    return with(DATE, date.toString());
  }

  public Optional<LocalDate> date() {
    return Optional.ofNullable(arguments.get(DATE)).map(LocalDate::parse);
  }

  public JobId ofAllDates() {
    return with(ALL_DATES, "all");
  }

  public boolean isOfAllDates() {
    return arguments.containsKey(ALL_DATES);
  }

  /** The run that users know, without any date or table. */
  public JobId undated() {
    SortedMap<String, String> rest = new TreeMap<>(arguments);
    rest.remove(DATE);
    return new JobId(name, rest);
  }

  /** How workflows and ledgers spell it. Without arguments, it is the name. */
  @JsonValue
  public String text() {
    StringJoiner text = new StringJoiner("&", name + "?", "").setEmptyValue(name);
    arguments.forEach((key, value) -> text.add(encode(key) + "=" + encode(value)));
    if (tablePass == null) {
      return text.toString();
    }
    TableStatus.Member member = tablePass.member();
    return "%s/%s?table=%s&dataset=%s&target=%s"
        .formatted(
            text,
            tablePass.method(),
            encode(member.table()),
            encode(member.dataset()),
            encode(member.target()));
  }

  private static String encode(String text) {
    return URLEncoder.encode(text, UTF_8);
  }

  private static String decode(String text) {
    return URLDecoder.decode(text, UTF_8);
  }

  /** As a command takes it, in a shell. */
  public String forCommands() {
    JobId run = undated();
    return run.arguments.isEmpty() ? name : "'" + run.text().replace("'", "'\\''") + "'";
  }

  /**
   * Ids with one text are equal. An export's file name can look like a name with arguments, and is
   * read as that once it has been stored.
   */
  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof JobId id && text().equals(id.text());
  }

  @Override
  public int hashCode() {
    return text().hashCode();
  }

  @Override
  public String toString() {
    return text();
  }

  /** The run of another job that has the same arguments. */
  public JobId renamed(String job) {
    return new JobId(job, arguments);
  }
}
