package io.pagekeel.internal.starter.config.setting;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import io.pagekeel.internal.contract.Json;
import io.pagekeel.internal.web.ExactJson;
import org.yaml.snakeyaml.DumperOptions.FlowStyle;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;

/** Reads a setting as JSON. */
final class SettingJson {
  private static final int MAX_DEPTH = 50;
  private static final int MAX_VALUES = 100_000;

  private int valuesRead;

  private SettingJson() {}

  /** A number, true or false that stands bare keeps its type. */
  static JsonNode of(Setting setting) {
    return new SettingJson().read(setting, 0);
  }

  private JsonNode read(Setting setting, int depth) {
    valuesRead++;
    if (depth > MAX_DEPTH || valuesRead > MAX_VALUES) {
      throw setting.error("is too large, or contains itself", "Write it out without aliases.");
    }

    if (setting.isMapping()) {
      ObjectNode object = Json.MAPPER.createObjectNode();
      setting.entries().forEach((name, value) -> object.set(name, read(value, depth + 1)));
      return object;
    }
    if (setting.isList()) {
      return Json.MAPPER
          .createArrayNode()
          .addAll(setting.items().stream().map(item -> read(item, depth + 1)).toList());
    }
    return setting.isSet() ? scalar(setting) : NullNode.instance;
  }

  private static JsonNode scalar(Setting setting) {
    String text = setting.text();
    JsonNode asText = TextNode.valueOf(text);
    boolean typed =
        setting.node() instanceof ScalarNode scalar
            && scalar.isPlain()
            && scalar.getValue().matches("true|false|-?\\d[\\d.eE+-]*");
    return typed ? ExactJson.read(text.getBytes(UTF_8)).orElse(asText) : asText;
  }

  /** Refuses a placeholder without quotes, which YAML reads as a mapping with one empty member. */
  static void refuseBarePlaceholder(Setting setting) {
    if (!(setting.node() instanceof MappingNode mapping) || mapping.getValue().size() != 1) {
      return;
    }

    NodeTuple only = mapping.getValue().get(0);
    boolean inBraces = mapping.getFlowStyle() == FlowStyle.FLOW;
    if (inBraces
        && only.getValueNode() instanceof ScalarNode value
        && value.isPlain()
        && value.getValue().isEmpty()) {
      throw setting.error(
          "is a name in braces without quotes, which YAML reads as a mapping",
          "Put a placeholder in double quotes, as in \"{amount}\". For a null member, write null.");
    }
  }
}
