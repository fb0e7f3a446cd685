/** Sends traces to an OpenTelemetry collector, and carries them through Temporal. */
@NullMarked
package io.pagekeel.internal.starter.tracing;

import org.jspecify.annotations.NullMarked;
