package io.pagekeel.internal.workflows;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.JsonSerializer;
import com.fasterxml.jackson.databind.SerializerProvider;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.List;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;

/**
 * Writes a long list as its JSON in gzip and base64, so that a group of thousands of tables stays
 * far below Temporal's limit on a payload. A payload codec would not do, since a team's own worker
 * has its own converter.
 */
final class LongLists {
  private static final int MOST_PLAIN_ITEMS = 200;
  private static final JsonFactory JSON = new JsonFactory();

  private LongLists() {}

  static final class Writer extends JsonSerializer<List<?>> {
    @Override
    public void serialize(List<?> items, JsonGenerator out, SerializerProvider provider)
        throws IOException {
      if (items.size() <= MOST_PLAIN_ITEMS) {
        provider.defaultSerializeValue(items, out);
        return;
      }
      ByteArrayOutputStream packed = new ByteArrayOutputStream();
      try (JsonGenerator inner = JSON.createGenerator(new GZIPOutputStream(packed))) {
        provider.defaultSerializeValue(items, inner);
      }
      out.writeBinary(packed.toByteArray());
    }
  }

  private abstract static class Reader<T> extends JsonDeserializer<List<T>> {
    private final Class<T> item;

    Reader(Class<T> item) {
      this.item = item;
    }

    @Override
    public List<T> deserialize(JsonParser in, DeserializationContext context) throws IOException {
      JavaType list = context.getTypeFactory().constructCollectionType(List.class, item);
      if (in.isExpectedStartArrayToken()) {
        return context.readValue(in, list);
      }
      try (JsonParser inner =
          JSON.createParser(new GZIPInputStream(new ByteArrayInputStream(in.getBinaryValue())))) {
        inner.nextToken();
        return context.readValue(inner, list);
      }
    }
  }

  static final class OfTables extends Reader<TableStatus> {
    OfTables() {
      super(TableStatus.class);
    }
  }

  static final class OfUnits extends Reader<GroupPlan.Unit> {
    OfUnits() {
      super(GroupPlan.Unit.class);
    }
  }
}
