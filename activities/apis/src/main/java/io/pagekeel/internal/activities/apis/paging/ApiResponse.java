package io.pagekeel.internal.activities.apis.paging;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A reply that holds a page.
 *
 * @param headers by their names in lower case
 * @param cursor the one that it was asked for with
 * @param total how many it says that the whole listing has
 * @param pages how many pages it says that there are, where the job's {@code total_pages} points
 */
public record ApiResponse(
    Map<String, String> headers,
    JsonNode document,
    @Nullable JsonNode cursor,
    List<JsonNode> items,
    @Nullable Long total,
    @Nullable Long pages) {}
