package io.pagekeel.internal.starter.config.setting;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.pagekeel.internal.contract.Json;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** What may stand at one place in the configuration. Values are judged when they are read. */
public interface ValueShape {
  /** Any value. */
  ValueShape ANY = new Value(List.of());

  /** Refuses unknown keys, here and below. It reads no value. */
  void check(Setting setting);

  /** As JSON Schema. */
  ObjectNode schema();

  /** A value that is usually one of an enum's constants, which editors then offer. */
  static ValueShape choice(Class<? extends Enum<?>> type) {
    return new Value(
        Stream.of(type.getEnumConstants())
            .map(constant -> constant.toString().toLowerCase(Locale.ROOT))
            .toList());
  }

  /** A value with no keys to check. */
  record Value(List<String> examples) implements ValueShape {
    @Override
    public void check(Setting setting) {}

    @Override
    public ObjectNode schema() {
      ObjectNode schema = Json.MAPPER.createObjectNode();
      examples.forEach(example -> schema.withArray("examples").add(example));
      return schema;
    }
  }

  /** A mapping whose names are the user's own. */
  record Named(ValueShape entry) implements ValueShape {
    @Override
    public void check(Setting setting) {
      setting.entries().values().forEach(entry::check);
    }

    @Override
    public ObjectNode schema() {
      return Section.mappingSchema().set("additionalProperties", entry.schema());
    }
  }

  /** A library's own properties, of which Pagekeel knows only the one that is required. */
  record Properties(String required) implements ValueShape {
    @Override
    public void check(Setting setting) {}

    @Override
    public ObjectNode schema() {
      ObjectNode schema = Section.mappingSchema();
      schema.putObject("properties").putObject(required);
      return schema;
    }
  }

  /** A list, or a single one of its items. */
  record OneOrMany(ValueShape item) implements ValueShape {
    @Override
    public void check(Setting setting) {
      setting.items().forEach(item::check);
    }

    @Override
    public ObjectNode schema() {
      ObjectNode schema = Json.MAPPER.createObjectNode();
      schema
          .putArray("anyOf")
          .add(item.schema())
          .addObject()
          .put("type", "array")
          .set("items", item.schema());
      return schema;
    }
  }

  /** A section, or a single value that stands for one. */
  record ValueOr(Section section) implements ValueShape {
    @Override
    public void check(Setting setting) {
      if (setting.isMapping()) {
        section.check(setting);
      }
    }

    @Override
    public ObjectNode schema() {
      return section.schema().without("type");
    }
  }
}
