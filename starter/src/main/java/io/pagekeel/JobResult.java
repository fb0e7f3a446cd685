package io.pagekeel;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import org.jspecify.annotations.Nullable;

/**
 * A complete pass.
 *
 * @param differences those that a reconciliation found and did not repair, or else the rows that a
 *     trigger of the target altered
 * @param rejected the rows that are set aside
 * @param asOf the instant that every row is of, in ISO 8601; null if there is none
 * @param snapshotsLost how often it had to go on under another snapshot
 */
@JsonIgnoreProperties(ignoreUnknown = true)
public record JobResult(
    String pass,
    long rows,
    long pages,
    long cursorExpiries,
    long differences,
    long rejected,
    @Nullable String asOf,
    int snapshotsLost) {}
