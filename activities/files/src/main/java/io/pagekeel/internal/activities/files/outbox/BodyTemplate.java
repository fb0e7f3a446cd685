package io.pagekeel.internal.activities.files.outbox;

import static java.nio.charset.StandardCharsets.UTF_8;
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
import java.util.function.Function;

/**
 * JSON whose strings hold placeholders. It is filled as a tree, so no value can change its shape.
 */
public final class BodyTemplate {
  private final JsonNode shape;
  private final List<Placeholder> placeholders = new ArrayList<>();

  /** Refuses a stray brace, and a placeholder in a member's name. */
  public BodyTemplate(JsonNode shape) {
    this.shape = shape;
    fill(
        shape,
        placeholder -> {
          placeholders.add(placeholder);
          return NullNode.instance;
        });
  }

  JsonNode shape() {
    return shape;
  }

  List<Placeholder> placeholders() {
    return List.copyOf(placeholders);
  }

  String fill(Function<Placeholder, JsonNode> values) {
    return new String(ExactJson.bytes(fill(shape, values)), UTF_8);
  }

  private static JsonNode fill(JsonNode node, Function<Placeholder, JsonNode> values) {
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
    TextTemplate text = TextTemplate.parse(node.textValue());
    if (text.isPlaceholder()) {
      return values.apply(text.placeholders().get(0));
    }
    return TextNode.valueOf(
        text.fill(name -> requireNonNullElse(ExactJson.text(values.apply(name)), "")));
  }

  private static String name(String written) {
    return TextTemplate.parse(written)
        .fill(
            placeholder -> {
              throw ErrorCode.INVALID_CONFIGURATION.error(
                  "it has the placeholder " + placeholder + " in a member's name",
                  "Keep placeholders to values. Write a brace that is meant as text as {{ or }}.");
            });
  }
}
