package io.pagekeel.internal.starter.tracing;

import com.google.protobuf.ByteString;
import io.pagekeel.internal.contract.Json;
import io.temporal.api.common.v1.Payload;
import io.temporal.common.interceptors.Header;
import java.io.IOException;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A {@code traceparent} in a Temporal header, under the name and in the form that the tracing
 * interceptors of Temporal's SDKs use. No codec touches it.
 */
final class TraceHeader {
  private static final String NAME = "_tracer-data";
  private static final String MEMBER = "traceparent";

  private TraceHeader() {}

  static void write(Header header, @Nullable String traceparent) {
    if (traceparent == null) {
      return;
    }
    header
        .getValues()
        .put(
            NAME,
            Payload.newBuilder()
                .putMetadata("encoding", ByteString.copyFromUtf8("json/plain"))
                .setData(ByteString.copyFromUtf8(Json.write(Map.of(MEMBER, traceparent))))
                .build());
  }

  static @Nullable String read(Header header) {
    Payload payload = header.getValues().get(NAME);
    if (payload == null) {
      return null;
    }
    try {
      return Json.MAPPER.readTree(payload.getData().toByteArray()).path(MEMBER).textValue();
    } catch (IOException ofAnotherForm) {
      return null;
    }
  }
}
