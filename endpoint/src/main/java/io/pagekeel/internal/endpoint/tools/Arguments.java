package io.pagekeel.internal.endpoint.tools;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.IntNode;
import com.fasterxml.jackson.databind.node.NullNode;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.Json;
import io.pagekeel.internal.contract.Key;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.contract.Suggestions;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A call's arguments, read by name and type. A null is the same as an argument left out. Some hosts
 * send a number, an array or an object as its JSON text, which is taken for it.
 */
public final class Arguments {
  private final Map<String, JsonNode> values = new LinkedHashMap<>();
  private final JsonNode given;

  /** Refuses any argument that is not one of {@code known}. */
  public Arguments(JsonNode given, Collection<String> known) {
    this.given = decoded(given, JsonNode::isObject);
    members(this.given, "arguments")
        .forEach(
            (name, value) -> {
              if (!known.contains(name)) {
                throw ErrorCode.INVALID_ARGUMENT.error(
                    "there is no argument " + Json.write(name), Suggestions.suggest(name, known));
              }
              values.put(name, value);
            });
  }

  public @Nullable String text(String name) {
    JsonNode value = values.get(name);
    if (value != null && !value.isTextual()) {
      throw wrong(name, "a string");
    }
    return value == null ? null : value.asText();
  }

  public String requiredText(String name) {
    String value = text(name);
    if (value == null) {
      throw wrong(name, "given");
    }
    return value;
  }

  public @Nullable Integer positive(String name) {
    JsonNode value =
        values.containsKey(name) ? decoded(values.get(name), JsonNode::isNumber) : null;
    if (value != null
        && !(value.canConvertToInt() && value.asInt() > 0 && value.canConvertToExactIntegral())) {
      throw wrong(name, "a whole number from 1 to " + Integer.MAX_VALUE);
    }
    return value == null ? null : value.asInt();
  }

  /** 0 if it is left out. */
  public int fromZeroTo(int max, String name) {
    JsonNode value = decoded(values.getOrDefault(name, IntNode.valueOf(0)), JsonNode::isNumber);
    if (!value.canConvertToExactIntegral()
        || !value.canConvertToInt()
        || value.asInt() < 0
        || value.asInt() > max) {
      throw wrong(name, "a whole number from 0 to " + max);
    }
    return value.asInt();
  }

  @Nullable Key key(String name) {
    JsonNode value = values.get(name);
    return value == null ? null : asKey(name, decoded(value, JsonNode::isArray));
  }

  private static Key asKey(String name, JsonNode value) {
    if (!value.isArray()
        || !Json.elements(value).stream().allMatch(part -> part.isTextual() || part.isNull())) {
      throw wrong(name, "an array of strings and nulls, as last_key is");
    }
    return new Key(Json.elements(value).stream().map(JsonNode::textValue).toList());
  }

  List<String> texts(String name) {
    JsonNode value =
        decoded(values.getOrDefault(name, Json.MAPPER.createArrayNode()), JsonNode::isArray);
    if (!value.isArray() || !Json.elements(value).stream().allMatch(JsonNode::isTextual)) {
      throw wrong(name, "an array of strings");
    }
    return Json.elements(value).stream().map(JsonNode::asText).toList();
  }

  /**
   * The members of an argument that is an object. It refuses any that is not one of {@code known}.
   */
  Arguments members(String name, Collection<String> known) {
    for (String member : object(name).keySet()) {
      if (!known.contains(member)) {
        throw ErrorCode.INVALID_ARGUMENT.error(
            Json.write(member) + " is not one of the " + name, Suggestions.suggest(member, known));
      }
    }
    return new Arguments(given.path(name), known);
  }

  /** The argument as it was given, with any nulls in it. */
  public JsonNode raw(String name) {
    return given.path(name);
  }

  public Map<String, JsonNode> object(String name) {
    return members(decoded(values.getOrDefault(name, NullNode.instance), JsonNode::isObject), name);
  }

  /**
   * The value that a string spells in JSON, if that is of the wanted kind. Otherwise the value
   * itself.
   */
  public static JsonNode decoded(JsonNode value, Predicate<JsonNode> isWanted) {
    if (!value.isTextual()) {
      return value;
    }
    try {
      JsonNode spelled =
          Json.MAPPER
              .reader()
              .with(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
              .readTree(value.asText());
      return isWanted.test(spelled) ? spelled : value;
    } catch (JsonProcessingException e) {
      return value;
    }
  }

  /** Those arguments that are members of a record. */
  <T> T as(Class<T> type) {
    try {
      return Json.MAPPER.treeToValue(
          given.isObject() ? given : Json.MAPPER.createObjectNode(), type);
    } catch (JsonProcessingException e) {
      String name =
          e instanceof JsonMappingException mapping && !mapping.getPath().isEmpty()
              ? mapping.getPath().get(0).getFieldName()
              : "arguments";
      throw wrong(name, values.containsKey(name) ? "as the tool's schema says" : "given")
          .causedBy(e);
    }
  }

  Map<String, JsonNode> only(Set<String> names) {
    Map<String, JsonNode> kept = new HashMap<>(values);
    kept.keySet().retainAll(names);
    return kept;
  }

  private static Map<String, JsonNode> members(JsonNode object, String name) {
    if (!object.isObject() && !object.isNull() && !object.isMissingNode()) {
      throw wrong(name, "an object");
    }
    return object.properties().stream()
        .filter(member -> !member.getValue().isNull())
        .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
  }

  public static PagekeelException wrong(String name, String expected) {
    return ErrorCode.INVALID_ARGUMENT.error(
        "\"" + name + "\" must be " + expected, "Correct it and call again.");
  }
}
