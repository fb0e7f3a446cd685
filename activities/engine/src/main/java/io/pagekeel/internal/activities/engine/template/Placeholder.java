package io.pagekeel.internal.activities.engine.template;

import com.fasterxml.jackson.core.JsonPointer;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.NullNode;
import io.pagekeel.internal.contract.ErrorCode;
import java.util.Set;

/**
 * A value of a row: {@code {amount}} is a column, and {@code {/customer/email}} is a JSON Pointer.
 *
 * @param name what stands between the braces
 */
public record Placeholder(String name) {
  private JsonPointer pointer() {
    return name.startsWith("/")
        ? JsonPointer.compile(name)
        : JsonPointer.empty().appendProperty(name);
  }

  /** The row's own member that holds the value. */
  public String column() {
    return pointer().getMatchingProperty();
  }

  /**
   * Refuses a row that lacks the value.
   *
   * @param jsonColumns the columns that a row leaves out if they are SQL NULL
   */
  public JsonNode valueIn(JsonNode row, Set<String> jsonColumns) {
    JsonNode value = row.at(pointer());
    if (!value.isMissingNode()) {
      return value;
    }
    if (pointer().tail().matches() && jsonColumns.contains(column())) {
      return NullNode.instance;
    }
    throw ErrorCode.ROW_REJECTED.error(
        "it has no member for " + this,
        "Check the placeholder's spelling. A nested member is written as {/customer/email}.");
  }

  @Override
  public String toString() {
    return "{" + name + "}";
  }
}
