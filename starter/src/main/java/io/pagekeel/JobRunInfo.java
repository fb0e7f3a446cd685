package io.pagekeel;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The run that a handler gets rows of.
 *
 * @param arguments the value of each parameter in its canonical spelling; that of a list is a JSON
 *     array
 * @param tenant that of the client which the job runs as, if it has one. Likewise {@code
 *     environment}
 */
public record JobRunInfo(
    String job,
    Map<String, String> arguments,
    @Nullable String tenant,
    @Nullable String environment) {}
