package io.pagekeel.internal.activities.engine.template;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.Json;
import io.pagekeel.internal.web.ExactJson;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Function;

/**
 * JSON whose strings hold placeholders. It is filled as a tree, so no value can change its shape.
 */
public final class BodyTemplate {
  private final JsonNode shape;
  private final Function<String, TextTemplate> parser;
  private final List<Placeholder> placeholders = new ArrayList<>();

  /** Refuses a stray brace, and a placeholder in a member's name. */
  public BodyTemplate(JsonNode shape) {
    this(shape, TextTemplate::parse);
  }

  /** Takes only these names for placeholders, and every other brace for text. */
  public BodyTemplate(JsonNode shape, Set<String> names) {
    this(shape, text -> TextTemplate.parse(text, names));
  }

  private BodyTemplate(JsonNode shape, Function<String, TextTemplate> parser) {
    this.shape = shape;
    this.parser = parser;
    fill(
        shape,
        placeholder -> {
          placeholders.add(placeholder);
          return NullNode.instance;
        });
  }

  public JsonNode shape() {
    return shape;
  }

  public List<Placeholder> placeholders() {
    return List.copyOf(placeholders);
  }

  public JsonNode fill(Function<Placeholder, JsonNode> values) {
    return fill(shape, values);
  }

  private JsonNode fill(JsonNode node, Function<Placeholder, JsonNode> values) {
    if (node.isObject()) {
      ObjectNode object = Json.MAPPER.createObjectNode();
      node.properties()
          .forEach(member -> object.set(name(member.getKey()), fill(member.getValue(), values)));
      return object;
    }
    if (node.isArray()) {
      ArrayNode array = Json.MAPPER.createArrayNode();
      node.forEach(element -> array.add(fill(element, values)));
      return array;
    }
    if (!node.isTextual()) {
      return node;
    }
    TextTemplate text = parser.apply(node.textValue());
    if (text.isPlaceholder()) {
      return values.apply(text.placeholders().get(0));
    }
    return TextNode.valueOf(
        text.fill(name -> requireNonNullElse(ExactJson.text(values.apply(name)), "")));
  }

  private String name(String written) {
    return parser
        .apply(written)
        .fill(
            placeholder -> {
              throw ErrorCode.INVALID_CONFIGURATION.error(
                  "it has the placeholder " + placeholder + " in a member's name",
                  "Keep placeholders to values. Write a brace that is meant as text as {{ or }}.");
            });
  }
}
