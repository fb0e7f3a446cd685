package io.pagekeel.internal.activities.engine.ledger;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.pagekeel.internal.contract.Key;
import org.jspecify.annotations.Nullable;

/**
 * A row that is set aside.
 *
 * @param table null if the sink is no table
 * @param key empty if the row has none
 * @param reason what a webhook answered, which may quote the row
 */
public record RejectedRow(
    @Nullable String table,
    Key key,
    String cause,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String reason) {}
