package io.pagekeel.internal.starter.config.setting;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.Json;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.contract.Suggestions;
import io.pagekeel.internal.postgres.connection.DatabaseUrl;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.nodes.Tag;

/** One place in the configuration, set or not. Scalars stay text until a reader asks for a type. */
public final class Setting {
  private final ConfigFile source;
  private final String path;
  private final int line;
  private final @Nullable Node node;

  Setting(ConfigFile source, String path, int line, @Nullable Node node) {
    this.source = source;
    this.path = path;
    this.line = line;
    this.node = node == null || node.getTag().equals(Tag.NULL) ? null : node;
  }

  public boolean isSet() {
    return node != null;
  }

  /** The command whose flags stand in for a file, if that is so. Their values read no variables. */
  public Optional<String> command() {
    return source.isCommand() ? Optional.of(source.name()) : Optional.empty();
  }

  public boolean readsVariables() {
    return !source.isCommand()
        && node instanceof ScalarNode scalar
        && VariableReference.isIn(scalar.getValue());
  }

  public boolean isMapping() {
    return node instanceof MappingNode;
  }

  public boolean isList() {
    return node instanceof SequenceNode;
  }

  /** The member with a fixed name, in any letter case. */
  public Setting get(String name) {
    return entries().entrySet().stream()
        .filter(entry -> entry.getKey().equalsIgnoreCase(name))
        .map(Map.Entry::getValue)
        .findFirst()
        .orElseGet(() -> child(name, line, null));
  }

  public Map<String, Setting> entries() {
    Map<String, Setting> entries = new LinkedHashMap<>();
    if (node == null) {
      return entries;
    }
    if (!(node instanceof MappingNode mapping)) {
      throw error("must be a mapping", "Write its keys below it, indented, as \"key: value\".");
    }
    for (NodeTuple entry : mapping.getValue()) {
      if (!(entry.getKeyNode() instanceof ScalarNode key)) {
        throw error(
            "has a key that is not a name", "Put values that hold { or [ in double quotes.");
      }
      Setting value = child(key.getValue(), key.getStartMark().getLine() + 1, entry.getValueNode());
      if (entries.put(key.getValue(), value) != null) {
        throw value.error("is given twice", "Remove one of them.");
      }
    }
    return entries;
  }

  /** Refuses members other than {@code known}. */
  public void only(Set<String> known) {
    Set<String> seen = new HashSet<>();
    entries()
        .forEach(
            (name, value) -> {
              String key = name.toLowerCase(Locale.ROOT);
              if (!known.contains(key)) {
                throw value.error("is not a known key", Suggestions.suggest(name, known));
              }
              if (!seen.add(key)) {
                throw value.error("is given twice", "Remove one of them.");
              }
            });
  }

  /** Refuses these members, for the reason given. */
  public void refuse(String problem, String... names) {
    for (String name : names) {
      if (get(name).isSet()) {
        throw get(name).error(problem, "Remove it.");
      }
    }
  }

  /** The member of this section that {@code reference} names. */
  public Setting referredToBy(Setting reference) {
    Setting found = entries().get(reference.text());
    if (found == null) {
      throw reference.error(
          "names \"" + reference.text() + "\", which is not among the " + path,
          Suggestions.suggest(reference.text(), entries().keySet()));
    }
    return found;
  }

  public String text() {
    if (node == null) {
      throw error("is missing", "Give it a value.");
    }
    if (!(node instanceof ScalarNode scalar)) {
      throw error("must be a single value", "Put a value that holds { or [ in double quotes.");
    }
    return withVariables(scalar, this::expand);
  }

  /**
   * The text of a single value, without the variables that are not set. Empty for anything else.
   */
  public String textSoFar() {
    if (!(node instanceof ScalarNode scalar)) {
      return "";
    }
    return withVariables(scalar, this::valueOrEmpty);
  }

  private String withVariables(ScalarNode scalar, Function<VariableReference, String> values) {
    return readsVariables()
        ? VariableReference.replaceAll(scalar.getValue(), values)
        : scalar.getValue();
  }

  private String valueOrEmpty(VariableReference reference) {
    return reference.valueIn(source.variables()).orElse("");
  }

  private String expand(VariableReference reference) {
    if (reference.isEscaped()) {
      return reference.unescaped();
    }

    String variable = "the environment variable " + reference.name();
    String value =
        reference
            .valueIn(source.variables())
            .orElseThrow(
                () -> error("reads " + variable + ", which is not set", "Set it and try again."));
    return SystemText.require(variable, value);
  }

  /** A list, or one text with commas. Empty when not set. */
  public List<String> names() {
    if (node instanceof SequenceNode) {
      return items().stream().map(Setting::text).toList();
    }
    return node == null ? List.of() : Parsers.commaSeparated(text());
  }

  /** A single value counts as a list of one. Empty when not set. */
  public List<Setting> items() {
    if (node instanceof SequenceNode list) {
      return list.getValue().stream()
          .map(item -> new Setting(source, path, item.getStartMark().getLine() + 1, item))
          .toList();
    }
    return isSet() ? List.of(this) : List.of();
  }

  /** These members as JSON, with null for each that is not set. */
  public List<JsonNode> values(String... keys) {
    return Stream.of(keys).map(key -> SettingJson.of(get(key))).toList();
  }

  /** A mapping as JSON. Empty when not set. */
  public ObjectNode jsonObject() {
    ObjectNode object = Json.MAPPER.createObjectNode();
    entries().forEach((name, value) -> object.set(name, SettingJson.of(value)));
    return object;
  }

  /**
   * The value as JSON, whose strings may hold placeholders. Refuses one that lacks its quotes,
   * which YAML would take for a mapping.
   */
  public <T> T asTemplate(Function<JsonNode, T> parser) {
    JsonNode json = SettingJson.of(this);
    withDescendants().forEach(SettingJson::refuseBarePlaceholder);
    try {
      return parser.apply(json);
    } catch (PagekeelException e) {
      throw error("is wrong: " + e.getMessage(), e.nextStep());
    }
  }

  /** The values of the environment variables that are read here or below. */
  public List<String> variableValues() {
    return withDescendants()
        .flatMap(
            setting ->
                setting.node instanceof ScalarNode scalar
                    ? VariableReference.allIn(scalar.getValue())
                    : Stream.empty())
        .map(this::valueOrEmpty)
        .toList();
  }

  private Stream<Setting> withDescendants() {
    if (!isMapping() && !isList()) {
      return Stream.of(this);
    }
    Stream<Setting> children = isMapping() ? entries().values().stream() : items().stream();
    return Stream.concat(Stream.of(this), children.flatMap(Setting::withDescendants));
  }

  @Nullable Node node() {
    return node;
  }

  Map<String, String> variables() {
    return source.variables();
  }

  public DatabaseUrl databaseUrl() {
    DatabaseUrl url = as(text -> DatabaseUrl.parse(text, source.variables()));
    url.notes().forEach(source.notes());
    return url;
  }

  public Path path() {
    return folder().resolve(text());
  }

  public Path folder() {
    return source.folder();
  }

  /** Reads the text with one of {@link Parsers}' parsers. */
  public <T> T as(Function<String, T> parser) {
    String text = text();
    try {
      return parser.apply(text);
    } catch (PagekeelException e) {
      if (source.isCommand()) {
        throw e;
      }
      if (Pattern.compile(YamlErrorHints.NON_BREAKING_SPACE).matcher(text).find()) {
        throw error("holds a non-breaking space", "Type its spaces again.");
      }
      throw error("is wrong: " + e.getMessage(), e.nextStep());
    }
  }

  public <T> T as(Function<String, T> parser, T otherwise) {
    return isSet() ? as(parser) : otherwise;
  }

  public <T> Optional<T> optional(Function<String, T> parser) {
    return isSet() ? Optional.of(as(parser)) : Optional.empty();
  }

  public @Nullable String optionalText() {
    return isSet() ? text() : null;
  }

  /**
   * Names the file and the line. For a command it names the flag, which is spelled like the key.
   */
  public PagekeelException error(String problem, String nextStep) {
    if (source.isCommand()) {
      String flag = "--" + path.substring(path.lastIndexOf('.') + 1).replace('_', '-');
      return ErrorCode.INVALID_ARGUMENT.error(flag + " " + problem, nextStep);
    }
    return ErrorCode.INVALID_CONFIGURATION.error(
        source.name()
            + ", line "
            + line
            + ": "
            + (path.isEmpty() ? "the file" : path)
            + " "
            + problem,
        nextStep);
  }

  private Setting child(String name, int childLine, @Nullable Node value) {
    return new Setting(source, path.isEmpty() ? name : path + "." + name, childLine, value);
  }
}
