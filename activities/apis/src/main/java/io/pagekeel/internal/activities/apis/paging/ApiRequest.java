package io.pagekeel.internal.activities.apis.paging;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonPointer;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import io.pagekeel.internal.activities.engine.template.UrlTemplate;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.Json;
import io.pagekeel.internal.web.ExactJson;
import io.pagekeel.internal.web.Links;
import java.net.URI;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A request for a page.
 *
 * @param body makes it a POST. For an MCP server, it holds the tool's arguments
 */
public record ApiRequest(URI url, @Nullable ObjectNode body) {
  /** Stands for the id of the parent whose children are listed. */
  public static final String PARENT = "{id}";

  /** Sets a parameter: in the body if there is one, and otherwise in the query. */
  public ApiRequest with(String parameter, JsonNode value) {
    if (body != null) {
      return new ApiRequest(url, withMember(body, parameter, value));
    }
    return new ApiRequest(
        Links.withParameter(url, parameter, requireNonNull(ExactJson.text(value))), null);
  }

  /** This request, sent to a link that is relative to its URL. */
  public ApiRequest at(String link) {
    return new ApiRequest(Links.resolve(url, link), body);
  }

  /** The parameters of its URL. */
  public Map<String, String> query() {
    Map<String, String> parameters = new HashMap<>();
    for (String pair : requireNonNullElse(url.getQuery(), "").split("&", -1)) {
      String[] sides = pair.split("=", 2);
      parameters.put(sides[0], sides.length == 2 ? sides[1] : "");
    }
    return parameters;
  }

  /**
   * This request, with a parent's id in the place of each {@link #PARENT}: anywhere in its URL, and
   * as a whole value in its body.
   */
  public ApiRequest ofParent(String id) {
    // Even percent-encoded, these would lead to another path.
    boolean goesIntoPath = url.getRawPath().contains(Links.encode(PARENT));
    if (id.matches("\\.{0,2}") || (goesIntoPath && UrlTemplate.hasDotSegment(id))) {
      throw ErrorCode.BAD_REPLY.error(
          "a parent has the id " + Json.write(id) + ", which cannot stand in a URL",
          "Point the \"id\" of \"for_each\" at another value, or leave that parent out. Then begin"
              + " again with --restart.");
    }
    URI own = URI.create(url.toString().replace(Links.encode(PARENT), Links.encode(id)));
    return new ApiRequest(own, body == null ? null : (ObjectNode) withParent(body, id));
  }

  private static JsonNode withParent(JsonNode value, String id) {
    if (value.isObject()) {
      ObjectNode copy = Json.MAPPER.createObjectNode();
      value
          .properties()
          .forEach(member -> copy.set(member.getKey(), withParent(member.getValue(), id)));
      return copy;
    }
    if (value.isArray()) {
      return Json.MAPPER
          .createArrayNode()
          .addAll(Json.elements(value).stream().map(element -> withParent(element, id)).toList());
    }
    return PARENT.equals(value.textValue()) ? TextNode.valueOf(id) : value;
  }

  /** A link as a cursor, which is its whole URL. A missing node if the link is empty. */
  JsonNode cursorOf(String link) {
    return link.isEmpty() ? MissingNode.getInstance() : TextNode.valueOf(at(link).url().toString());
  }

  /** The member is named either plainly or by a JSON Pointer. */
  private static ObjectNode withMember(ObjectNode object, String name, JsonNode value) {
    ObjectNode copy = object.deepCopy();
    if (!name.startsWith("/")) {
      return copy.set(name, value);
    }
    JsonPointer pointer = JsonPointer.compile(name);
    try {
      copy.withObject(pointer.head()).set(pointer.last().getMatchingProperty(), value);
    } catch (UnsupportedOperationException e) {
      throw ErrorCode.INVALID_CONFIGURATION
          .error(
              "the parameter \""
                  + name
                  + "\" leads through a value of the request that is not an object",
              "Correct the job's \"param\" or \"after\", or its \"body\".")
          .causedBy(e);
    }
    return copy;
  }
}
